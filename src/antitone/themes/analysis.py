"""From reviews to their report: learn the themes on a sample, assign every opinion, and count."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from antitone.errors import InputError
from antitone.model.model import Model, chunks
from antitone.model.reading import Tally
from antitone.progress import Display
from antitone.themes import encoder as encoders
from antitone.themes.counting import MENTION, count
from antitone.themes.grouping import Grouping, find_themes, given_themes
from antitone.themes.judging import Judge, Judged, spelled
from antitone.themes.naming import Terms
from antitone.themes.quotes import Quotes
from antitone.themes.report import Themes
from antitone.themes.reviews import Reviews
from antitone.themes.vocabulary import learn_vocabulary

SAMPLE_REVIEWS = 100_000
SAMPLE_CHARACTERS = 10_000_000  # the sample's opinions are all in memory at once
_JOB_CHARACTERS = 50_000  # few enough for a cluster to keep a job in one batch
_MOST_FOREIGN = 0.2  # of the reviews, for the English encoder
_MOST_GIVEN = 100  # themes

Job = tuple[np.ndarray, Sequence[str]]  # rows, and their texts
# Applies a judge to each job's texts, here or on a cluster, and gives the results in order.
Runner = Callable[[Judge, Iterable[tuple[Any, Sequence[str]]]], Iterator[tuple[Any, list[Judged]]]]


def analyse(
    model: Model,
    reviews: Reviews,
    names: Sequence[str] = (),
    encoder: str | None = None,
    display: Display | None = None,
    run: Runner | None = None,
) -> Themes:
    """`names` are the user's own themes. `encoder` tells subjects apart; by default the language picks it."""
    names = _checked(names)
    if not reviews.lengths.any():
        raise InputError("There are no reviews with any text. Check the column of texts.")
    run = run or (lambda judge, jobs: ((tag, judge(model, texts)) for tag, texts in jobs))
    sampled = _sample(reviews.lengths)
    sample = list(_jobs(reviews, sampled))
    judge = _judge(model, [text for _, texts in sample for text in texts], reviews, encoder)
    mentions: list[np.ndarray] = []
    tally, read = Tally(), np.zeros(len(reviews), bool)

    with (display or Display()).job("Reading opinions", int(reviews.lengths.sum())) as advance:

        def judged(jobs: Iterable[Job]) -> Iterator[tuple[Job, Judged]]:
            for job, (result,) in run(judge, ((job, job[1]) for job in jobs)):
                advance(int(reviews.lengths[job[0]].sum()))
                yield job, result

        def assign(results: Iterable[tuple[Job, Judged]]) -> None:
            for (rows, texts), result in results:
                found, said = result.opinions, spelled(result.opinions, texts)
                themes, cosines = grouping.assign(result.vectors, found["substance"], said)
                quotes.offer(found, themes, cosines, rows, texts)
                fields = rows[found["row"]], found["start"], found["end"], found["side"], themes
                mentions.append(np.rec.fromarrays(fields, MENTION))
                tally.update(result.tally)
                read[rows] = result.read

        held = list(judged(sample))
        grouping = _grouping(held, judge, names, model.device)
        quotes = Quotes(
            [[name, *words[:2]] for name, words in zip(grouping.names, grouping.words, strict=True)]
        )
        assign(held)
        del held, sample
        if not sampled.all():
            assign(judged(_jobs(reviews, ~sampled)))
    if not read.any():
        raise InputError(" ".join(tally.notes("were not read")))
    return count(reviews, read, np.concatenate(mentions), grouping, quotes, tally, int(sampled.sum()))


def _checked(names: Sequence[str]) -> list[str]:
    listed = names.split(",") if isinstance(names, str) else map(str, names)
    distinct = list({name.strip().casefold(): name.strip() for name in listed if name.strip()}.values())
    if len(distinct) > _MOST_GIVEN or any(len(name) > 100 for name in distinct):
        raise InputError(f"Give at most {_MOST_GIVEN} themes, each in a few words, with commas between them.")
    return distinct


def _sample(lengths: np.ndarray) -> np.ndarray:
    """Whether each review is in it."""
    drawn = np.random.default_rng(0).permutation(len(lengths))[:SAMPLE_REVIEWS]
    sampled = np.zeros(len(lengths), bool)
    sampled[drawn[lengths[drawn].cumsum() <= SAMPLE_CHARACTERS]] = True
    return sampled


def _jobs(reviews: Reviews, wanted: np.ndarray) -> Iterator[Job]:
    for rows, texts in reviews.texts(wanted):
        for chunk in chunks(texts, _JOB_CHARACTERS):
            yield rows[: len(chunk)], chunk
            rows = rows[len(chunk) :]


def _judge(model: Model, sample: Sequence[str], reviews: Reviews, encoder: str | None) -> Judge:
    some = sample[:: 1 + len(sample) // 500]
    foreign = sum(len(text) for text in some if model.literacy.not_english(text))
    english = foreign <= _MOST_FOREIGN * sum(map(len, some))
    encoder = encoder or (encoders.ENGLISH if english else encoders.MULTILINGUAL)
    brands = reviews.groups.names if reviews.groups else ()
    return Judge(
        encoder, learn_vocabulary(sample, encoders.open_encoder(encoder, model.device), english, brands)
    )


def _grouping(
    held: Sequence[tuple[Job, Judged]], judge: Judge, names: Sequence[str], device: str
) -> Grouping:
    texts = [text for (_, reviews), result in held for text in spelled(result.opinions, reviews)]
    vectors = np.concatenate([result.vectors for _, result in held])
    opinions = np.concatenate([result.opinions for _, result in held])
    terms = Terms.count(texts, judge.vocabulary)
    found = find_themes(vectors, opinions, terms)
    if not names:
        return found
    return given_themes(
        names, encoders.open_encoder(judge.encoder, device).means(names), found, vectors, terms
    )
