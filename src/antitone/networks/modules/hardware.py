"""Choose the device, and the precision that is quickest on it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from antitone.errors import InputError

# Not cuDNN's, which an H100 would choose in half precision: with a mask its gradient can be NaN (PyTorch
# issue 196678).
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

# oneDNN keeps a kernel for each of its last 1,024 shapes, and nearly every batch has a new one. Those kernels
# pin the freed memory between them, which adds gigabytes to a run on long texts. It reads these at first use.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "48")


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA, else an Apple GPU, else the CPU."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    present = [kind for kind, count in counts.items() if count]
    kind, _, index = (present[0] if name == "auto" else name.lower()).partition(":")
    if kind not in present or not (index or "0").isdecimal() or int(index or 0) >= counts[kind]:
        raise InputError(f"There is no device {name!r} here. Choose from auto, {', '.join(present)}.")
    return torch.device(kind, int(index)) if index else torch.device(kind)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    if device.type == "cpu":
        features = torch.cpu.get_capabilities()
        return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return False


@contextmanager
def computing_in(precision: str, device: torch.device) -> Iterator[None]:
    if precision == "bfloat16" or (precision == "auto" and has_fast_bfloat16(device)):
        with torch.autocast(device.type, torch.bfloat16), sdpa_kernel(_ATTENTION_KERNELS):
            yield
    else:
        yield


@contextmanager
def memory_refusal() -> Iterator[None]:
    """Turn a failed allocation into a message. On a CPU or an Apple GPU torch raises a plain RuntimeError."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not re.search("allocate memory|out of memory", str(error)):
            raise
        raise InputError(
            "There is too little memory. Choose a smaller --encoder or another --device."
        ) from error
