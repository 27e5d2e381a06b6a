"""What each ready model learns from, stage by stage, and the held-out texts that it is watched on."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ready.sources import CLASSES, Row, Sources
from ready.teaching import Mixture

from antitone.text.emoji import TONES, emoji_spellings

REVIEWS = ("services", "products", "experiences", "accounts", "typical")


@dataclass(frozen=True)
class Stage:
    name: str
    mixture: Callable[[Sources, random.Random], Mixture]
    pace: float  # of the learning rate


def general(sources: Sources, draw: random.Random) -> Mixture:
    return {
        "tweets": sources.tweets(),
        "sst": sources.sst(),
        "phrases": draw.sample(sources.phrases(), 40_000),
        "comments": draw.sample(sources.comments(), 9_000),
        "finance": draw.sample(sources.finance(), 2_500),
        "vader": sources.vader(),
        "hard": sources.hard_sentences(),
        "restaurants": sources.restaurants(),
        "clothing": draw.sample(sources.clothing(), 4_000),
        "titles": draw.sample(sources.titles(), 4_000),
        "films": draw.sample(sources.films(), 1_400),
    }


def reviews(sources: Sources, draw: random.Random) -> Mixture:
    written, short = sources.written(*REVIEWS), sources.written("phrasing", "emoji")
    return {
        "written": 3 * (written + short),
        "joined": _joined(sources.written(*REVIEWS[:3]), 1_000, draw),
        "emoji": _emoji(written + short, draw),
        "tweets": draw.sample(sources.tweets(), 12_000),
        "sst": sources.sst(),
        "phrases": draw.sample(sources.phrases(), 20_000),
        "comments": draw.sample(sources.comments(), 2_000),
        "hard": sources.hard_sentences(),
        "restaurants": draw.sample(sources.restaurants(), 6_000),
        "clothing": draw.sample(sources.clothing(), 4_000),
        "titles": draw.sample(sources.titles(), 2_000),
        "films": draw.sample(sources.films(), 1_400),
    }


def languages(sources: Sources, draw: random.Random) -> Mixture:
    """The encoder was taught to give a text and its translation one vector, so English carries over."""
    written = sources.written(*REVIEWS, "phrasing", "emoji")
    return {
        "tweets": 2 * sources.multilingual_tweets(),
        "written": written + 3 * sources.written("languages"),
        "emoji": _emoji(written, draw),
        "english tweets": draw.sample(sources.tweets(), 4_000),
        "hard": sources.hard_sentences(),
        "restaurants": draw.sample(sources.restaurants(), 4_000),
        "clothing": draw.sample(sources.clothing(), 1_500),
    }


STAGES = {
    "base": (Stage("general", general, 1.0), Stage("reviews", reviews, 0.6)),
    "base-multilingual": (Stage("languages", languages, 1.0),),
}


def held_out(model: str, sources: Sources) -> Mixture:
    """These also calibrate the model."""
    shared = {"hard": sources.hard_sentences(dev=True), "restaurants": sources.restaurants(dev=True)[::3]}
    if model == "base":
        return shared | {
            "tweets": sources.tweets(dev=True)[::3],
            "sst": sources.sst(dev=True)[::2],
            "written": sources.written(*REVIEWS, "phrasing", "emoji", dev=True),
        }
    return shared | {
        "tweets": sources.multilingual_tweets(dev=True)[::2],
        "written": sources.written("languages", *REVIEWS, dev=True),
    }


def _joined(rows: Sequence[Row], count: int, draw: random.Random) -> list[Row]:
    """Long texts, in which a few opinions of one side stand among neutral ones."""
    by_label = [[row.text for row in rows if row.label == label] for label in range(3)]
    made = []
    for label in draw.choices(range(3), (2, 1, 2), k=count):
        parts = draw.sample(by_label[label], draw.randint(2, 4)) + draw.sample(
            by_label[1], draw.randint(0, 2)
        )
        draw.shuffle(parts)
        made.append(Row(" ".join(parts), list(CLASSES.values())[label]))
    return made


def _emoji(rows: Sequence[Row], draw: random.Random) -> list[Row]:
    """Each emoji with a tone, alone and after words of its side, and some that have none."""
    made = []
    for emoji, tone in TONES.items():
        target = CLASSES["positive" if tone == "great" else "negative"]
        before = draw.choice([row.text for row in rows if row.target == target and len(row.text) < 80])
        made += [Row(text, target) for text in (emoji, emoji * draw.randint(2, 4), f"{before} {emoji}")]
    plain = [emoji for emoji, name in emoji_spellings().items() if emoji not in TONES and "face" not in name]
    return made + [Row(emoji, CLASSES["neutral"]) for emoji in draw.sample(plain, 100)]
