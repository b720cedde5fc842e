"""SigLIP and DINOv2 at a tiny size with random weights, for tests that run perception but judge something else."""

import fcntl
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parents[1] / ".pytest_cache/small_models"
_SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}


@cache
def small_models():
    """The settings that choose them. They are made once, whichever process asks first."""
    _FOLDER.mkdir(parents=True, exist_ok=True)
    with (_FOLDER / "made").open("a+") as made:
        fcntl.flock(made, fcntl.LOCK_EX)
        if not Path(made.name).read_text():
            _save()
            made.write("yes")
    models = f"perception.match_model={_FOLDER / 'siglip'}", f"perception.ground_model={_FOLDER / 'dinov2'}"
    return *models, f"perception.surface_head={_FOLDER / 'pavement.npz'}", "perception.labels_from="


def _save():
    import numpy as np
    import torch
    import transformers
    from tokenizers import Tokenizer, models

    torch.manual_seed(0)
    letters = {letter: index for index, letter in enumerate("_abcdefghijklmnopqrstuvwxyz")}
    tokenizer = Tokenizer(models.BPE(letters, [], unk_token="_"))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="_").save_pretrained(_FOLDER / "siglip")
    text = _SIZES | {"vocab_size": len(letters), "pad_token_id": 0, "bos_token_id": None, "eos_token_id": None}
    siglip = transformers.SiglipModel(transformers.SiglipConfig(text_config=text, vision_config=_SIZES))
    siglip.save_pretrained(_FOLDER / "siglip")
    transformers.Dinov2Model(transformers.Dinov2Config(**_SIZES)).save_pretrained(_FOLDER / "dinov2")
    np.savez(_FOLDER / "pavement.npz", weights=np.zeros((3 * _SIZES["hidden_size"], 4)), bias=[9.0, 0, 0, 0])
