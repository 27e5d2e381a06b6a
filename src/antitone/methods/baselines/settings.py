"""The settings of the baselines."""

from dataclasses import dataclass

from antitone.setting import DEFAULT_MASKED_MODEL, RAW_ENCODER, setting


@dataclass(frozen=True)
class BaselineSettings:
    translators: tuple[str, ...] = setting(())  # out and back, or one for both; none: Marian's, if it loads
    pivot: str = setting("German")  # as T5 models are told it
    translation_cache: str | None = setting(None)  # a folder; None: in the user's cache
    language_model: str = setting(DEFAULT_MASKED_MODEL)  # conda's masked language model
    language_epochs: int = setting(1, 1)
    resample_share: float = setting(0.25, 0, 1)  # of conda's words
    vat_epsilon: float = setting(5.0)  # the radius, in standard deviations of the embeddings
    context_encoder: str = setting(RAW_ENCODER)  # agc's
    causal_similarity: float = setting(0.95, 0, 1)  # the cosine from which two contexts match
    matched_share: float | None = setting(None, 0, 1)  # or the share of contexts, the closest, that do
