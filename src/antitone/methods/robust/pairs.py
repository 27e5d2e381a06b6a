"""Make checked counterfactuals of training texts, sentence by sentence."""

from collections.abc import Sequence
from itertools import groupby, islice

import numpy as np

from antitone.data.examples import Examples
from antitone.methods.robust.editor import Draft, Editor, draft, reward_editor
from antitone.methods.robust.usage import Usage
from antitone.model.model import Model
from antitone.rewriting.cached_model import CachedModel
from antitone.text.edits import apply_edits
from antitone.text.sentences import sentences
from antitone.training import distributed
from antitone.training.run import Run

_UNDONE = 1.0  # in mean sentences' worth of log-odds for the old side: a lone sentence must change sides
_AT_ONCE = 500  # texts, whose drafts are far larger than they are


def counterfactuals(train: Examples, rows: Sequence[int], checker: Model, run: Run) -> dict[int, str]:
    """A rewrite to the other side, for those of `rows` that get one. The generator learns on the first."""
    sides, cached, editor = train.scale.sides[train.labels].tolist(), CachedModel(checker), Editor()
    usage = Usage(train.texts, sides)

    def drafts(owners: Sequence[int], limit: int | None = None) -> list[tuple[int, Draft]]:
        spans = ((row, span) for row in owners for span in sentences(train.texts[row]))
        parts = [(row, train.texts[row][start:end]) for row, (start, end) in islice(spans, limit)]
        leans = cached.on_side([text for _, text in parts], [sides[row] for row, _ in parts]).tolist()
        return [
            (row, draft(text, sides[row], lean, usage))
            for (row, text), lean in zip(parts, leans, strict=True)
        ]

    lessons = drafts(rows, run.config.reward_sentences)
    reward_editor(editor, [each for _, each in lessons if each.sites], cached, run)
    made: dict[int, str] = {}
    starts = range(0, len(rows), _AT_ONCE)[distributed.rank() :: distributed.size()]
    with run.seeded("rewrites"), run.display.bar("counterfactuals", 0, len(starts)) as advance:
        for start in starts:
            made |= _rewrite(drafts(rows[start : start + _AT_ONCE]), editor, cached)
            advance()
    return {row: text for each in distributed.gathered(made) for row, text in each.items()}


def _rewrite(owned: list[tuple[int, Draft]], editor: Editor, cached: CachedModel) -> dict[int, str]:
    """Those whose edits move the checker far enough.

    Its verdict on a whole review would reject the pairs that teach most: those whose untouched sentences are
    full of the topics that it still leans on. In the difference that the edits make, those cancel out.
    """
    drafts = [each for _, each in owned]
    old, sides = [each.text for each in drafts], np.array([each.side for each in drafts])
    new = list(map(apply_edits, old, editor.write(drafts)))
    before, after = (sides * cached.polarities(texts) for texts in (old, new))
    rewrites = {}
    for row, group in groupby(range(len(owned)), lambda place: owned[place][0]):
        places = list(group)
        if (before[places] - after[places]).sum() > _UNDONE * before[places].clip(0).mean() > 0:
            rewrites[row] = "".join(new[place] for place in places)
    return rewrites
