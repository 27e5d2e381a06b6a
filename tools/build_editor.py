"""Train the editor that `flip` and `augment` use, and write its adapter into the package.

    python tools/build_editor.py DATA WORK

DATA holds the public sets. WORK keeps the checkpoints: repeat the command to resume.
"""

import argparse
import shutil
import zlib
from pathlib import Path
from random import Random

import torch
from editor import pairs
from editor.reinforcement import choices, reinforce
from editor.warm_up import Course, warm_up
from safetensors.torch import save_file

from antitone.config import Config
from antitone.networks.modules.adapters import attach_adapter, extract_adapter
from antitone.networks.modules.hardware import choose_device, has_fast_bfloat16
from antitone.networks.modules.t5 import open_t5
from antitone.progress import Display
from antitone.rewriting.editor.network import EditorNetwork
from antitone.rewriting.editor.opening import ADAPTER, FLAN_T5, open_prompter
from antitone.rewriting.editor.prompts import Prompter
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon
from antitone.text.sentiment import table
from antitone.training.checkpoints import Checkpoints
from antitone.training.run import Run

RANK = 8
REWARDED = 700  # sentences
HELD_OUT = 40  # one in so many of our pairs


def ours(folder: Path) -> tuple[list[pairs.Pair], list[pairs.Pair]]:
    """Those to learn from, and those held out. A sentence with no opinion counts twice, as there are few."""
    forward, backward = pairs.written(folder)
    held = [pair for pair in forward if zlib.crc32(pair.old.encode()) % HELD_OUT == 0]
    every = forward + backward + [pair for pair in forward if not pair.side]
    return [pair for pair in every if pair not in held and pair.reversed() not in held], held


def writable(prompter: Prompter, written: list[pairs.Pair]) -> torch.Tensor:
    """The tokens of our own sentences and of the polite words of sentiment."""
    texts = [text for pair in written for text in (pair.old, pair.new, pair.new.lower())]
    words = [" ".join(keys) for keys, senses in table().items() if all(each.polite for each in senses)]
    texts += [*words, *map(str.capitalize, words)]
    return torch.tensor(sorted({int(token) for text in texts for token in prompter.output(text)}))


def save(network: EditorNetwork, path: Path) -> None:
    save_file(extract_adapter(network) | {"writable": network.writable.short().cpu()}, path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    data, work, device = arguments.data, arguments.work, choose_device(arguments.device)
    checkpoints = Checkpoints(work / "checkpoints", "editor", resume=True)
    config = Config.resolve({"patience": 0, "precision": "auto"})
    run = Run(config, device, Candidates(Lexicon.open(), {}), Display(verbose=True), checkpoints=checkpoints)

    prompter = open_prompter()
    written, held_out = ours(pairs.WRITTEN)
    films = list(pairs.films(data))
    human = [*pairs.restaurants(data), *(pair for pair in films if pair.side)]
    human += Random(0).sample([pair for pair in films if not pair.side], 150)
    t5 = open_t5(FLAN_T5)
    with run.seeded("adapter"):
        attach_adapter(t5.bfloat16() if has_fast_bfloat16(device) else t5, RANK)
        network = EditorNetwork(t5, writable(prompter, written)).to(device)
    for weight in t5.parameters():
        weight.requires_grad_(weight.requires_grad and weight.dim() > 1)
    run.display.say(
        f"{len(human):,} pairs by people, {len(written):,} of ours, {len(network.writable):,} tokens"
    )

    # Our pairs are cleaner than people's, so they come last.
    epochs = [(1100, 1300), (800, 1600), (500, 1900), (200, 2200), (0, 2400)]
    warm_up(network, prompter, Course("warm-up", human, written, epochs, 2e-3, joined=0.22), held_out, run)

    untidy, more_held_out = ours(pairs.WRITTEN / "untidy")
    network.writable = writable(prompter, written + untidy).to(device)
    pool = untidy + Random(0).sample(written, len(untidy) * 3 // 4)
    course = Course("untidy", human, pool, [(150, 1550)] * 3, 1.2e-3, joined=0.3)
    warm_up(network, prompter, course, held_out + more_held_out, run)
    save(network, work / "warm-up.safetensors")

    texts = Random(0).sample(list(pairs.unpaired(data)), REWARDED)
    drafted = choices(texts, work / "warm-up.safetensors", work / "drafts.json", str(device))
    reinforce(network, prompter, drafted, written + untidy, run)
    save(network, work / "reward.safetensors")
    shutil.copyfile(work / "reward.safetensors", ADAPTER)


if __name__ == "__main__":
    main()
