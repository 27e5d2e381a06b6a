"""Find the phrases behind a label. A lone word, such as the "2" of "takes 2 hours", tells a reader little.

The words' scores suggest a few phrases. The model then reads each alone, which gives the phrase its score.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from antitone.explain.explanations import Phrase
from antitone.text.candidates import FUNCTION_WORDS
from antitone.text.negation import NEGATORS
from antitone.text.passages import Passages

_STOPS = frozenset(".!?;()[]|•…。！？；—")  # noqa: RUF001
_PAUSES = frozenset(",:-–，、")  # noqa: RUF001
_TURNS = frozenset(["but", "however", "although", "though", "whereas"])
_IDIOMS = frozenset(["nothing", "anything", "everything", "all", "help"])  # before a "but" that is no turn
_JOINTS = frozenset(["and", "&", "because", "which", "when", "while", "since", "until", "so", "that", "if"])
_LONGEST = 12  # words
_EACH_WAY = 4  # the most phrases of a text to read, of those that lean up and of those that lean down
_MOST_DECISIVE = 3
_DECISIVE = 0.5  # of the strongest phrase's pull towards the label


def find_phrases(
    polarities: Callable[[list[str]], np.ndarray],
    passages: Passages,
    word_scores: Sequence[np.ndarray],
    sides: Sequence[int],
) -> list[list[Phrase]]:
    """For each text, in its order. `sides` has -1, 0 or 1 for each text's label."""
    worded = passages.worded
    spans = [
        _suggested(passages, row, scores, worded[passages.words[row]])
        for row, scores in enumerate(word_scores)
    ]
    read = polarities(
        [text[slice(*span)] for text, own in zip(passages.texts, spans, strict=True) for span in own]
    )
    found, ends = [], np.cumsum([len(own) for own in spans])
    for own, scores, side in zip(spans, np.split(read, ends[:-1]), sides, strict=True):
        pulls = side * scores
        leading = np.argsort(-pulls, kind="stable")[:_MOST_DECISIVE]
        decisive = {at for at in leading if pulls[at] > 0 and pulls[at] >= _DECISIVE * pulls.max()}
        found.append(
            [Phrase(*span, round(float(scores[at]), 5), at in decisive) for at, span in enumerate(own)]
        )
    return found


def _suggested(passages: Passages, row: int, scores: np.ndarray, worded: np.ndarray) -> list[tuple[int, int]]:
    text, spans, forms = passages.texts[row], passages.spans[row].tolist(), passages.words[row]
    keys = [passages.forms[form] for form in forms.tolist()]
    gaps = [" ", *(text[before[1] : after[0]] for before, after in pairwise(spans))]
    runs = []
    for run in _stretches(keys, gaps):
        for part in _at_joints(keys, run):
            short = _bare(keys, _loudest(keys, part, scores), worded)
            if scores[short.start : short.stop].any():
                runs.append(short)
    runs.sort(key=lambda run: scores[run.start : run.stop].sum())
    chosen = {*runs[:_EACH_WAY], *runs[-_EACH_WAY:]}
    return sorted((spans[run[0]][0], spans[run[-1]][1]) for run in chosen)


def _stretches(keys: Sequence[str], gaps: Sequence[str]) -> Iterator[range]:
    """What lies between stops, turns and line breaks, and between pauses that have two words on each side."""
    start = 0
    for at, key in enumerate(keys):
        if "\n" in gaps[at] or "<" in gaps[at]:  # a gap holds only space, or a <br>
            yield range(start, at)
            start = at
        following = keys[at + 1 : at + 3]
        joins = key in "-:" and following and not gaps[at] and not gaps[at + 1]  # "check-in", "5:30"
        pause = key in _PAUSES and not joins and at - start >= 2 and len(following) == 2
        turn = key in _TURNS and not (at and key == "but" and keys[at - 1] in _IDIOMS)
        if key in _STOPS or turn or (pause and (_STOPS | _PAUSES).isdisjoint(following)):
            yield range(start, at)
            start = at + 1
    yield range(start, len(keys))


def _at_joints(keys: Sequence[str], run: range) -> Iterator[range]:
    """A long stretch is cut before a word such as "and" or "because", as late as keeps a part short."""
    while len(run) > _LONGEST:
        joints = (at for at in run[3:-2] if keys[at] in _JOINTS)
        cut = next(joints, None)
        if cut is None:
            break
        cut = max([cut, *(at for at in run[3:-2][: _LONGEST - 2] if keys[at] in _JOINTS)])
        yield range(run.start, cut)
        run = range(cut, run.stop)
    yield run


def _loudest(keys: Sequence[str], run: range, scores: np.ndarray) -> range:
    """Of a run that is still too long, the words that say most, with any negation just before them."""
    if len(run) <= _LONGEST:
        return run
    middle_first = np.hanning(_LONGEST + 2)[1:-1]
    centre = int(np.convolve(np.abs(scores[run.start : run.stop]), middle_first, "same").argmax())
    first = min(max(0, centre - _LONGEST // 2), len(run) - _LONGEST)
    start, stop = run[first], run[first] + _LONGEST
    start = next((at for at in run[max(0, first - 3) : first] if _negates(keys[at])), start)
    while stop < run.stop and stop - start > _LONGEST // 2 and keys[stop - 1] in FUNCTION_WORDS:
        stop -= 1
    return range(start, stop)


def _bare(keys: Sequence[str], run: range, worded: np.ndarray) -> range:
    """Without the marks at its ends, or an opening "and" or "because"."""
    places = [at for at in run if worded[at]]
    if len(places) > 1 and keys[places[0]] in ("and", "because"):
        del places[0]
    if not places:
        return range(0)
    start, stop = places[0], places[-1] + 1
    return range(
        start - (start > run.start and keys[start - 1] in "$€£"), stop + (keys[stop : stop + 1] == ["%"])
    )


def _negates(key: str) -> bool:
    return key in NEGATORS or key.endswith("n't")
