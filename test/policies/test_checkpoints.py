import hashlib
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import huggingface_hub
import pooch
import pytest
import torch
from loopback import answering
from policy_builders import read_tensors

from preact_nav_core.errors import PreactError
from preact_nav_core.policies import citywalker, load_policy
from preact_nav_core.policies.networks.downloads import download, download_from_hub
from preact_nav_core.settings import Settings

KEY = "dist_pred_net.network.4.bias"
CONTENT = b"weights" * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def refusal(stand_ins, path, name="nomad"):
    with pytest.raises(PreactError) as caught:
        stand_ins.policy(name, checkpoint=str(path))
    assert str(path) in str(caught.value)
    return str(caught.value)


@pytest.fixture
def nomad(stand_ins):
    return Path(stand_ins.values("nomad")["policy.checkpoint"])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda tensors: tensors.pop(KEY), f"lacks {KEY}"),
        (lambda tensors: tensors.update({"extra.weight": torch.ones(1)}), "no place for extra.weight"),
        (lambda tensors: tensors.update({KEY: torch.ones(2)}), f"{KEY} has the shape [2], not [1]"),
        (lambda tensors: tensors.update({"epoch": 3}), "not a state dict"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(stand_ins, nomad, tmp_path, change, said):
    tensors = read_tensors(nomad)
    change(tensors)
    torch.save(tensors, path := tmp_path / "changed.pth")
    assert said in refusal(stand_ins, path)
    path.unlink()


def test_other_files_are_refused_by_name(stand_ins, nomad, tmp_path):
    for name in ("urbannav_small", "citywalker_small", "omnivla_edge"):
        assert "lacks" in refusal(stand_ins, nomad, name)
    assert "no such file" in refusal(stand_ins, tmp_path / "absent.pth")
    start = nomad.read_bytes()[:3_000_000]
    for content in (b"", start, start[:9000], b"version https://git-lfs", b"<!DOCTYPE html>"):
        (path := tmp_path / "broken.pth").write_bytes(content)
        assert "cut short" in refusal(stand_ins, path)


def test_a_pickled_object_is_never_run(stand_ins, tmp_path):
    class Folder:
        def __reduce__(self):
            return os.makedirs, (str(tmp_path / "made"),)

    torch.save({"model": Folder()}, path := tmp_path / "object.pth")
    assert "os.makedirs" in refusal(stand_ins, path)
    assert not (tmp_path / "made").exists()


def test_a_pre_zip_file_is_refused_with_a_command_that_converts_it(stand_ins, nomad, tmp_path):
    tensors, old, new = read_tensors(nomad), tmp_path / "old.pth", tmp_path / "new.pth"
    on_several_gpus = {f"module.{key}": each for key, each in tensors.items()}
    torch.save(on_several_gpus, old, _use_new_zipfile_serialization=False)
    said = refusal(stand_ins, old)
    assert "before 1.6" in said

    script = re.search(r"python -c '(.*)' OLD NEW", said)[1]
    subprocess.run([sys.executable, "-c", script, old, new], check=True)
    assert stand_ins.policy("nomad", checkpoint=str(new)).network.dist_pred_net[4].bias == tensors[KEY]
    old.unlink()
    new.unlink()


def test_urbannav_takes_its_heads_from_the_training_run(stand_ins, tmp_path):
    (tmp_path / "checkpoints").mkdir()
    (path := tmp_path / "checkpoints/last.pth").symlink_to(stand_ins.values("urbannav_small")["policy.checkpoint"])
    (tmp_path / "train_config.json").write_text("{}")
    assert "num_attn_heads" in refusal(stand_ins, path, "urbannav_small")
    (tmp_path / "train_config.json").write_text('{"model": {"num_attn_heads": 4}}')
    assert stand_ins.policy("urbannav_small", checkpoint=str(path)).network.stack.layers[0].self_attn.num_heads == 4


def test_another_model_is_refused_as_the_text_encoder(stand_ins):
    with pytest.raises(PreactError, match="is not a CLIPTextModelWithProjection"):
        stand_ins.policy("urbannav_small", text_encoder="facebook/dinov2-small")


@pytest.mark.parametrize(("name", "said"), [("urbannav", "publish no weights"), ("nomad", "Google Drive")])
def test_unpublished_weights_are_explained(name, said):
    with pytest.raises(PreactError, match=said):
        load_policy(Settings().changed({"policy.name": name}))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    return tmp_path


def test_citywalker_is_fetched_on_first_use(stand_ins, cache, monkeypatch):
    content = Path(stand_ins.values("citywalker_small")["policy.checkpoint"]).read_bytes()
    monkeypatch.setattr(citywalker, "SHA256", hashlib.sha256(content).hexdigest())
    with answering(lambda *_: (200, content)) as url:
        monkeypatch.setattr(citywalker, "URL", f"{url}/walker.ckpt")
        assert stand_ins.policy("citywalker_small", checkpoint="").goal_kinds == {"position"}
    (cache / "walker.ckpt").unlink()


@pytest.mark.parametrize("source", ["address", "hub"])
def test_a_download_is_verified_and_kept(cache, monkeypatch, source):
    served = [404, b""]
    with answering(lambda *_: (*served, {"ETag": f'"{SHA256}"', "X-Repo-Commit": "a" * 40})) as url:
        from_loopback = partial(huggingface_hub.hf_hub_download, endpoint=url, token=False)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", from_loopback)
        fetch = {
            "address": partial(download, f"{url}/policy.pth", SHA256),
            "hub": partial(download_from_hub, "some/policy", "policy.pth"),
        }[source]
        with pytest.raises(PreactError, match="could not be fetched"):
            fetch()
        served[:] = 200, CONTENT[::-1]
        with pytest.raises(PreactError, match="SHA-256"):
            fetch()
        assert not any(path.is_file() and path.read_bytes() == CONTENT[::-1] for path in cache.rglob("*"))
        served[:] = 200, CONTENT
        assert fetch().read_bytes() == CONTENT
        served[:] = 404, b""
        assert fetch().read_bytes() == CONTENT
