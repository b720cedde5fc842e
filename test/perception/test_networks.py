"""The exports for ONNX Runtime, against the same definitions in torch."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from released import RELEASED
from small_models import small_models
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from preact_nav_core.devices import torch, transformers
from preact_nav_core.errors import PreactError
from preact_nav_core.perception.networks import Networks, exports
from preact_nav_core.perception.networks.token_table import token_ids, write_table
from preact_nav_core.pictures import read_picture
from preact_nav_core.settings import load_settings

pytest.importorskip("onnxruntime")


@cache
def both():
    return [Networks(load_settings("cpu", [f"perception.runtime={each}", "device=cpu"])) for each in ("auto", "torch")]


@pytest.fixture
def picture():
    return read_picture(min(RELEASED.rglob("*.jpg")), "The picture")


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


def save_dino(folder, seed):
    torch.manual_seed(seed)
    config = transformers.Dinov2Config(hidden_size=64, num_hidden_layers=1, num_attention_heads=2, image_size=28)
    transformers.Dinov2Model(config).save_pretrained(folder)


def likeness(ours, theirs):
    return (ours * theirs).sum(axis=-1).mean()


@pytest.mark.parametrize(("rows", "columns"), [(5, 12), (9, 4), (14, 14), (1, 9)])
def test_patches_are_alike_at_any_size(picture, rows, columns):
    assert likeness(*(each.encoder()(picture, rows, columns) for each in both())) > 0.98
    assert likeness(*(each.embedder().patches(picture, rows, columns) for each in both())) > 0.97


def test_crops_and_words_are_alike(picture):
    assert likeness(*(each.embedder().crops([picture, picture[:200, :200]]) for each in both())) > 0.98
    assert likeness(*(each.embedder().things(("red bus stop", "café")) for each in both())) > 0.99
    assert likeness(*(each.any_things().query("red bus stop") for each in both())) > 0.99


def test_proposals_are_alike(picture):
    ours, theirs = (each.any_things()(picture[:200]) for each in both())
    assert np.median(np.abs(ours.corners - theirs.corners)) < 0.01


def test_known_things_are_the_same_and_a_rough_look_finds_the_large_ones(shared_data):
    ours, theirs = (each.known_things() for each in both())
    large = 0
    for path in sorted((shared_data / "real" / "ground").glob("*.jpg"))[:4]:
        rgb = read_picture(path, "The picture")
        exact = [box for box in theirs(rgb, is_rough=True) if box.logit > 3 and np.ptp(box.corners[:, 1]) > 0.15]
        large += len(exact)
        for box in exact:
            alike = (each for each in ours(rgb, is_rough=True) if each.kind == box.kind and each.logit > 1)
            assert any(np.abs(each.corners - box.corners).max() < 0.05 for each in alike)
    assert large >= 3
    assert [box.logit for box in ours(rgb)] == pytest.approx([box.logit for box in theirs(rgb)], abs=0.05)


def test_a_prepared_cpu_needs_no_torch():
    code = (
        "import sys; from preact_nav_core.assembly import load_parts;"
        "from preact_nav_core.settings import load_settings;"
        "load_parts(load_settings('cpu', sys.argv[1:])); assert 'torch' not in sys.modules;"
        "import os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    subprocess.run([sys.executable, "-c", code, "device=cpu", *small_models()], check=True)


def test_an_export_is_kept_until_its_model_changes(tmp_path, assets):
    save_dino(tmp_path / "dino", 0)
    first = exports.export_of("ground_model", str(tmp_path / "dino"))
    made_ns = (first / "facts.json").stat().st_mtime_ns
    assert (exports.export_of("ground_model", str(tmp_path / "dino")) / "facts.json").stat().st_mtime_ns == made_ns
    long_unused = first.with_name("of another version")
    long_unused.mkdir()
    os.utime(long_unused, (0, 0))
    save_dino(tmp_path / "dino", 1)
    assert exports.export_of("ground_model", str(tmp_path / "dino")) != first
    assert (first.exists(), long_unused.exists()) == (True, False)


def test_a_model_that_cannot_be_loaded_is_named_and_leaves_nothing(tmp_path, assets):
    (tmp_path / "dino").mkdir()
    with pytest.raises(PreactError, match=r"dino' could not be loaded"):
        exports.export_of("ground_model", str(tmp_path / "dino"))
    assert not [*assets.glob("*/*/*/")]


def test_a_damaged_export_is_named(tmp_path):
    from preact_nav_core.perception.networks.in_onnx import InOnnx

    (tmp_path / "facts.json").write_text("{}")
    (tmp_path / "features.onnx").write_text("cut short")
    with pytest.raises(PreactError, match=f"Remove {tmp_path}, "):
        InOnnx(tmp_path).run("features", np.zeros(1))


def test_torch_runs_it_where_no_export_can_be_written(tmp_path, assets, picture):
    save_dino(tmp_path / "dino", 0)
    os.mkfifo(assets)  # even root can make no folder in this
    encoder = Networks(load_settings("cpu", [f"perception.ground_model={tmp_path / 'dino'}"])).encoder()
    assert encoder(picture, 3, 4).shape == (3, 4, 3, 64)


@pytest.mark.parametrize("suffix", ["", "</w>"])
def test_the_table_tokenizes_as_the_whole_does(tmp_path, suffix):
    whole = Tokenizer(models.BPE(unk_token="?", end_of_word_suffix=suffix))
    whole.normalizer, whole.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Metaspace()
    words = ["".join(each) for each in np.random.default_rng(0).choice(list("abcé "), (200, 12))]
    whole.train_from_iterator(words, trainers.BpeTrainer(special_tokens=["?"], end_of_word_suffix=suffix))
    whole.add_special_tokens(["<end>"])
    write_table(whole, tmp_path / "table")

    @settings(derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from([*"abcéA z?", "<end>"]), max_size=30).map("".join))
    def check(text):
        assert token_ids(tmp_path / "table", text) == whole.encode(text).ids

    check()
