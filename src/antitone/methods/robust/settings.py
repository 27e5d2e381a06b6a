"""The settings of `robust`."""

from dataclasses import dataclass

from antitone.setting import setting


@dataclass(frozen=True)
class RobustSettings:
    shortcuts: tuple[str, ...] = setting(())  # terms to neutralise, beside those that it finds
    exempt: tuple[str, ...] = setting(())  # terms never to take for shortcuts
    shortcut_threshold: float = setting(4.0, 2)  # the z score of a term's association with the label
    most_shortcuts: int = setting(100)
    reward_sentences: int = setting(1500)  # on which the generator learns
    most_pairs: int = setting(20_000)  # texts to rewrite
    pair_epochs: int = setting(10, pretrained=1, trained=0)  # at most
