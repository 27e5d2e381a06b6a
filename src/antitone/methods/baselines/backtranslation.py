"""`backtranslation`: add each text's round trip through another language (Sennrich, Haddow and Birch 2016).

Departures from the paper, which is about translation itself: both ends of the trip are English, as in RCDA's
comparison, and decoding is greedy.
"""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from platformdirs import user_cache_path

from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.methods import plain
from antitone.methods.baselines.translator import Translator
from antitone.networks.classifier import SinglePredictor
from antitone.networks.modules.pretrained import identity
from antitone.text.sentences import sentences
from antitone.training.run import Run

MARIAN = ("Helsinki-NLP/opus-mt-en-de", "Helsinki-NLP/opus-mt-de-en")
FALLBACK = ("google-t5/t5-small", "google/flan-t5-base")  # T5 translates out of English only


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    return plain.fit_with(train, dict(enumerate(round_trips(train.texts, run))), False, dev, run)


def round_trips(texts: Sequence[str], run: Run) -> list[str]:
    """A sentence that does not come back stays as it was."""
    parts = [[text[start:end].strip() for start, end in sentences(text)] for text in texts]
    distinct = [each for each in dict.fromkeys(part for listed in parts for part in listed) if each]
    (out, back), pivot = _translators(run), run.config.pivot
    folder = Path(
        run.config.translation_cache or user_cache_path("antitone", appauthor=False) / "translations"
    )
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's texts
        with closing(sqlite3.connect(folder / "translations.sqlite", timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, text TEXT)")
            there = _translated(distinct, (out, "English", pivot), cache, run)
            home = _translated(list(filter(None, there.values())), (back, pivot, "English"), cache, run)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"Cannot keep translations in {folder}: {error}. Name another folder as translation_cache."
        ) from error
    return [" ".join(home.get(there[part]) or part for part in listed if part) for listed in parts]


def _translators(run: Run) -> tuple[str, str]:
    if named := run.config.translators:
        return named[0], named[-1]
    try:
        for name in MARIAN:
            Translator(name, "", "", run.device)
    except InputError:
        run.display.say(f"Cannot fetch {name}, so {' and '.join(FALLBACK)} translate.")
        return FALLBACK
    return MARIAN


def _translated(
    texts: Sequence[str], leg: tuple[str, str, str], cache: sqlite3.Connection, run: Run
) -> dict[str, str]:
    """`leg` is the model, the source language and the target language."""
    name, source, target = leg
    stamp = json.dumps([identity(name), source, target])
    keys = {text: hashlib.sha256((stamp + text).encode()).digest() for text in texts}
    rows = {
        text: cache.execute("SELECT text FROM done WHERE key = ?", [key]).fetchone()
        for text, key in keys.items()
    }
    done = {text: row[0] for text, row in rows.items() if row}
    if missing := [text for text in keys if text not in done]:
        translator = Translator(*leg, run.device)
        with run.precision(), run.display.bar(f"into {target}", 0, len(missing)) as advance:
            for batch in translator.translate(missing):
                with cache:  # each batch is kept, so an interrupted run loses little
                    cache.executemany("REPLACE INTO done VALUES (?, ?)", [(keys[k], batch[k]) for k in batch])
                done |= batch
                advance(len(batch))
    return {text: done[text] for text in keys}
