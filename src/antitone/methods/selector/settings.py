"""The selectors' settings. Their paper gives no values, so `second_paper` only undoes our departures."""

from dataclasses import dataclass

from antitone.setting import setting


@dataclass(frozen=True)
class SelectorSettings:
    # Of a text's words, on average; at 1 keeping them is free.
    keep_share: float = setting(0.5, 0.01, 1, second_paper=1.0)
    # Forward: the state knows the earlier actions and no later word, so thrift and the gist play no part.
    policy_reading: str = setting("both-ways", choices=("both-ways", "forward"), second_paper="forward")
    # How far easy texts give up words to hard ones.
    thrift: float = setting(1.5, 0, 100, pretrained=3.0, second_paper=0.0)
    # None: as a rule, the default encoder's.
    policy_embeddings: str | None = setting(None, second_paper="google-bert/bert-base-uncased")
    # Whether the policy also gets their embedding of the whole text.
    policy_gist: bool = setting(False, pretrained=True, second_paper=False)
    # Of each direction; also of the word-sentiment LSTMs.
    policy_size: int = setting(32, 1, 4096, pretrained=48)
    policy_learning_rate: float = setting(1e-4, 1e-9, 1, second_paper=1e-3)
    policy_warmup_epochs: int = setting(12, second_paper=0)
    policy_epochs: int = setting(2, pretrained=1)
    joint_epochs: int = setting(10, pretrained=1)
    ppo_clip: float = setting(0.2, 0.001, 1)
    ppo_passes: int = setting(2, 1, 100)
