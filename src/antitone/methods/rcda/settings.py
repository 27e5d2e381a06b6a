"""The settings of `rcda`. The `paper` values are those of its section 4.1."""

from dataclasses import dataclass

from antitone.setting import setting


@dataclass(frozen=True)
class RcdaSettings:
    lexicon: str | None = setting(None)  # a table to use in place of WordNet's
    # Switch: the paper's. Blend: the generator drops negations and offers only antonyms, the antonymous side
    # also learns and reads the texts themselves, and the two sides' answers are mixed.
    dual_form: str = setting(
        "blend",
        choices=("switch", "blend"),
        switch="switch",
        transformer="switch",
        pretrained="switch",
        paper="switch",
    )
    candidates: int = setting(3, 1, 100)  # K
    # For a pretrained encoder, scoring a sample costs a third of training on it, so 32 would take hours.
    samples: int = setting(8, 2, 1024, switch=32, transformer=8, pretrained=4, paper=32)  # M
    generator: str = setting("policy", choices=("policy", "random"))  # random: the paper's ablation
    sides: str = setting("both", choices=("both", "antonymous"))  # antonymous: the paper's ablation
    generator_size: int = setting(64, 1, 4096, paper=300)
    generator_batch_size: int = setting(64, 1, paper=8)
    generator_learning_rate: float = setting(5e-4, 1e-9, 1, pretrained=0.003, paper=0.001)
    warmup_epochs: int = setting(1, paper=40)
    reinforcement_epochs: int | None = setting(None, 1, paper=60)  # None: the same as epochs
    # Share of an epoch's batches that update the generator.
    reward_share: float = setting(1.0, 0, 1, transformer=0.5, pretrained=0.08, paper=1.0)
    tau: float | None = setting(None, 0, 1)  # None tunes it on dev
