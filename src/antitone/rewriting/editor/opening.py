"""Open the editor that ships with antitone."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from antitone.model.ready import open_ready
from antitone.networks.hub import Pinned
from antitone.networks.modules.adapters import merge_adapter
from antitone.networks.modules.hardware import has_fast_bfloat16
from antitone.networks.modules.t5 import open_t5
from antitone.rewriting.editor.editing import Editor
from antitone.rewriting.editor.network import EditorNetwork
from antitone.rewriting.editor.prompts import Prompter
from antitone.setting import BASE

FLAN_T5 = Pinned(
    "google/flan-t5-base",
    "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8",
)
ADAPTER = Path(__file__).with_name("adapter.safetensors")


def open_editor(device_name: str, adapter: Path = ADAPTER) -> Editor:
    """With `base` as its judge. It computes in bfloat16 where that is fast."""
    judge = open_ready(BASE).placed(device_name, "float32")
    device, weights = torch.device(judge.device), load_file(adapter)
    with torch.random.fork_rng(devices=[]):
        network = EditorNetwork(open_t5(FLAN_T5), weights.pop("writable"))
    merge_adapter(network, weights)
    network.to(device, torch.bfloat16 if has_fast_bfloat16(device) else torch.float32)
    return Editor(network, open_prompter(), judge)


def open_prompter() -> Prompter:
    return Prompter(Tokenizer.from_file(str(FLAN_T5.file("tokenizer.json"))))
