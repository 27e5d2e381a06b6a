"""The settings of `word-sentiment`."""

from dataclasses import dataclass

from antitone.setting import setting


@dataclass(frozen=True)
class WordSentimentSettings:
    word_training: str = setting(
        "supervised", choices=("supervised", "policy-gradient"), second_paper="policy-gradient"
    )
    # What the encoder reads: each word alone, or the whole sentence in both orders.
    word_reading: str = setting("alone", choices=("alone", "sentence"), second_paper="sentence")
    word_epochs: int = setting(8, 1)  # at most
    word_learning_rate: float = setting(3e-3, 1e-9, 1)
    word_agreement: float = setting(1.0)  # the weight of the distance between the two directions
    word_samples: int = setting(8, 2, 1024)  # of each text's polarities, in the policy-gradient form
    word_steering: bool = setting(True)  # whether the whole text's encoding may weigh the words
