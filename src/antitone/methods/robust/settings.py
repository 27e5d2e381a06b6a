"""The settings of `robust`."""

from dataclasses import dataclass

from antitone.setting import setting


@dataclass(frozen=True)
class RobustSettings:
    shortcuts: tuple[str, ...] = setting(())  # terms to neutralise, beside those that it finds
    exempt: tuple[str, ...] = setting(())  # terms never to take for shortcuts, nor the topics named by them
    shortcut_threshold: float = setting(4.0, 2)  # the z score of a term's association with the label
    most_shortcuts: int = setting(100)  # 0 looks for no topics either
    drawback: float = setting(
        0.7, 0, 1
    )  # of the way back to a ready model's weights, after a strong confound
    pair_epochs: int = setting(0)  # at most, of a second phase on generated rewrites
    most_pairs: int = setting(20_000)  # texts to rewrite
    reward_sentences: int = setting(1500)  # no effect; saved models and settings files name it
