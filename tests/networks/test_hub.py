import os
import shutil
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import torch
import transformers
from huggingface_hub import constants
from safetensors.torch import load_file

from antitone import InputError, load
from antitone.networks.modules.pretrained import load_pretrained


class AskedTheHub(BaseException):
    """Not an Exception, which the libraries would swallow."""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, with the libraries online. Any use of the network raises before it starts."""

    def stop(*_, **__):
        raise AskedTheHub

    monkeypatch.setattr(socket, "getaddrinfo", stop)
    monkeypatch.setattr(socket.socket, "connect", stop)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / ".cache"))
    monkeypatch.chdir(tmp_path)

    def add(name, folder):
        repository = tmp_path / ".cache" / f"models--{name.replace('/', '--')}"
        (repository / "refs").mkdir(parents=True)
        (repository / "refs" / "main").write_text("a" * 40)
        return shutil.copytree(folder, repository / "snapshots" / ("a" * 40))

    return add


def to_bin(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    return folder / "pytorch_model.bin"


def test_a_cached_model_needs_no_network_and_a_half_cached_one_is_fetched(cache, encoder_folders):
    folder = cache("someone/tiny", encoder_folders["bert"])
    assert load_pretrained("someone/tiny", 0.1)[1].width == 32
    (folder / "model.safetensors").unlink()
    with pytest.raises(AskedTheHub):
        load_pretrained("someone/tiny", 0.1)


def test_a_model_of_bin_weights_is_not_sent_for_conversion(cache, encoder_folders, monkeypatch):
    to_bin(cache("someone/old", encoder_folders["bert"]))
    started = []

    class Thread:
        def __init__(self, name, **_):
            self.start = lambda: started.append(name)

    monkeypatch.setattr(transformers.modeling_utils, "Thread", Thread)
    by_name = {
        "local_files_only": True,
        "adapter_kwargs": {"local_files_only": True},
    }  # as in a first download
    transformers.BertModel.from_pretrained("someone/old", **by_name)
    assert started == []
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION")
    transformers.BertModel.from_pretrained("someone/old", **by_name)
    assert started == ["Thread-auto_conversion"]


def test_telemetry_is_off_before_any_library_starts_unless_it_was_asked_for():
    script = (
        "import os, sys, antitone; print(os.getenv('ORT_DISABLE_TELEMETRY'),"
        "os.getenv('HF_HUB_DISABLE_TELEMETRY'), {'onnxruntime', 'huggingface_hub'} & set(sys.modules))"
    )
    env = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    for asked, expected in [({}, "1 1 set()"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0 1 set()")]:
        found = subprocess.check_output([sys.executable, "-c", script], env=env | asked, text=True)
        assert found.strip() == expected


@pytest.mark.parametrize("opener", [load, lambda name: load_pretrained(name, 0.1)])
def test_a_mistyped_path_stays_here_and_a_real_name_is_fetched(opener, cache):
    Path("trained/prod").mkdir(parents=True)
    for name in ("models/prod", "./Output/best", "trained/prdo", "trianed/prod"):
        with pytest.raises(InputError, match=r"does not exist|Cannot load"):
            opener(name)
    Path("distilbert").mkdir()
    Path("distilbert/antitone.json").touch()
    for name in ("ProsusAI/finbert", "distilbert/distilbert-base-uncased"):
        with pytest.raises(AskedTheHub):
            opener(name)


def test_a_downloaded_model_may_have_a_name_like_a_path(cache, encoder_folders):
    cache("models/tiny", encoder_folders["bert"])
    assert load_pretrained("models/tiny", 0.1)[1].width == 32


@pytest.mark.parametrize("kept", [0, 1, 200, 20_000, "pointer"])
def test_damaged_weights_get_a_message(kept, encoder_folders, tmp_path):
    file = to_bin(shutil.copytree(encoder_folders["bert"], tmp_path / "encoder"))
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"
    file.write_bytes(pointer if kept == "pointer" else file.read_bytes()[:kept])
    with pytest.raises(InputError, match="git lfs pull" if kept == "pointer" else "cut short") as caught:
        load_pretrained(str(file.parent), 0.1)
    assert "arbitrary code" not in str(caught.value)  # torch's advice is to load it unsafely


def test_what_transformers_needs_for_sentencepiece_is_declared():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert {"sentencepiece", "protobuf"} <= {each.partition(">")[0] for each in project["dependencies"]}
