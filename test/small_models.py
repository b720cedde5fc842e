"""The networks of perception at a tiny size with random weights, for tests that judge something else."""

import fcntl
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_FOLDER = Path(__file__).parents[1] / ".pytest_cache/small_models"
_SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}


@cache
def small_models():
    """The settings that choose them. They are made once, whichever process asks first."""
    _FOLDER.mkdir(parents=True, exist_ok=True)
    with (_FOLDER / "made").open("a+") as made:
        fcntl.flock(made, fcntl.LOCK_EX)
        if Path(made.name).read_text() != Path(__file__).read_text():
            _save()
            made.truncate(0)
            made.write(Path(__file__).read_text())
    names = {"match": "siglip", "ground": "dinov2", "detector": "detr", "proposal": "owl"}
    if find_spec("onnxruntime"):  # here, and not while a test waits for a node
        from preact_nav_core.perception.networks.exports import export_of

        for key, name in names.items():
            export_of(f"{key}_model", str(_FOLDER / name))
    models = (f"perception.{key}_model={_FOLDER / name}" for key, name in names.items())
    return *models, f"perception.surface_head={_FOLDER / 'pavement.npz'}", "perception.labels_from="


def _save():
    import numpy as np
    import torch
    import transformers
    from tokenizers import Tokenizer, models

    torch.manual_seed(0)
    letters = {letter: index for index, letter in enumerate("_abcdefghijklmnopqrstuvwxyz")}
    tokenizer = Tokenizer(models.BPE(letters, [], unk_token="_"))
    for name in ("siglip", "owl"):
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="_").save_pretrained(_FOLDER / name)
    text = _SIZES | {"vocab_size": len(letters), "pad_token_id": 0, "bos_token_id": None, "eos_token_id": None}
    siglip = transformers.SiglipModel(transformers.SiglipConfig(text_config=text, vision_config=_SIZES))
    siglip.save_pretrained(_FOLDER / "siglip")
    transformers.Dinov2Model(transformers.Dinov2Config(**_SIZES)).save_pretrained(_FOLDER / "dinov2")
    owl = transformers.OwlViTConfig(text_config=text, vision_config=_SIZES | {"image_size": 96}, projection_dim=16)
    sees_nothing = transformers.OwlViTForObjectDetection(owl)
    for layer, bias in ((sees_nothing.class_head.logit_shift, -50.0), (sees_nothing.class_head.logit_scale, 0.0)):
        torch.nn.init.zeros_(layer.weight)
        torch.nn.init.constant_(layer.bias, bias)
    sees_nothing.save_pretrained(_FOLDER / "owl")
    resnet = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[4] * 4, depths=[1] * 4, layer_type="basic")
    sizes = {"layers": 1, "ffn_dim": 16, "attention_heads": 1}
    halves = {f"{half}_{key}": value for half in ("encoder", "decoder") for key, value in sizes.items()}
    detr = transformers.DetrConfig(backbone_config=resnet, d_model=16, num_queries=2, num_labels=20, **halves)
    transformers.DetrForObjectDetection(detr).save_pretrained(_FOLDER / "detr")
    hidden = {"hidden_weights": np.zeros((3 * _SIZES["hidden_size"], 1)), "hidden_bias": [0.0]}
    np.savez(_FOLDER / "pavement.npz", **hidden, weights=np.zeros((1, 4)), bias=[9.0, 0, 0, 0])
