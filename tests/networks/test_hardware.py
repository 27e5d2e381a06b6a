import pytest
import torch

from antitone import InputError
from antitone.networks.modules.hardware import choose_device, computing_in, memory_refusal


@pytest.mark.parametrize(
    ("features", "dtype"), [({"avx512_bf16": True}, torch.bfloat16), ({"avx2": True}, torch.float32)]
)
def test_auto_precision_follows_the_processor(monkeypatch, features, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    with computing_in("auto", torch.device("cpu")):
        assert (torch.ones(2, 2) @ torch.ones(2, 2)).dtype == dtype


@pytest.mark.parametrize(
    ("gpus", "apple", "expected"), [(1, True, "cuda"), (0, True, "mps"), (0, False, "cpu")]
)
def test_auto_takes_a_gpu_when_there_is_one(monkeypatch, gpus, apple, expected):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: apple)
    assert choose_device("auto").type == expected


@pytest.mark.parametrize("name", ["cuda:99", "tpu", "cpu:x"])
def test_a_missing_device_is_refused(name):
    with pytest.raises(InputError, match=f"no device '{name}'"):
        choose_device(name)


def test_a_failed_allocation_is_a_message():
    with pytest.raises(InputError, match="too little memory"), memory_refusal():
        torch.empty(2**60, dtype=torch.uint8)
