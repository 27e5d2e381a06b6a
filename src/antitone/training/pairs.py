"""Make checked counterfactuals of training texts, sentence by sentence."""

from collections.abc import Sequence

import numpy as np

from antitone.data.examples import Examples
from antitone.inference.model import Model
from antitone.inference.reader import Reader
from antitone.text.edits import apply_edits
from antitone.text.sentences import sentences
from antitone.text.usage import Usage
from antitone.training.editor import Editor, draft, reward_editor
from antitone.training.run import Run

X = dict(drop=0.8, check=0.5, both=False, fresh=False, pace=1.0, together=True, blend=0.0, w=1.0)
_AT_ONCE = 500  # texts, whose drafts are far larger than they are


def counterfactuals(train: Examples, rows: Sequence[int], checker: Model, run: Run) -> dict[int, str]:
    """A rewrite to the other side for those of `rows`, given in random order, whose rewrite passes the check."""
    sides, reader, editor = train.scale.sides[train.labels].tolist(), Reader(checker), Editor()
    usage = Usage(train.texts, sides)

    def parts(row: int) -> list[tuple[str, int]]:
        return [(train.texts[row][start:end], sides[row]) for start, end in sentences(train.texts[row])]

    def drafts(pieces: list[tuple[str, int]]) -> list:
        leans = reader.on_side([text for text, _ in pieces], [side for _, side in pieces]).tolist()
        return [draft(text, side, lean, usage) for (text, side), lean in zip(pieces, leans, strict=True)]

    lessons = [piece for row in rows[: run.config.reward_sentences] for piece in parts(row)]
    reward_editor(editor, [each for each in drafts(lessons[: run.config.reward_sentences]) if each.sites], reader, run)
    made = {}
    X["orig"] = {}
    with run.seeded("pairs"), run.display.bar("counterfactuals", 0, -(-len(rows) // _AT_ONCE)) as advance:
        for start in range(0, len(rows), _AT_ONCE):
            chunk = {row: parts(row) for row in rows[start : start + _AT_ONCE]}
            listed = drafts([piece for pieces in chunk.values() for piece in pieces])
            written = [apply_edits(each.text, edits) for each, edits in zip(listed, editor.write(listed), strict=True)]
            leans = reader.on_side(written, [each.side for each in listed])
            outcomes = iter(zip(listed, written, leans.tolist(), strict=True))
            rewrites = {}
            for row, pieces in chunk.items():
                # Half a reversal is label noise, so a sentence that still argues for the old side goes.
                kept = [(old.text, new) for old, new, lean in (next(outcomes) for _ in pieces) if lean < X["drop"]]
                if any(old != new for old, new in kept):
                    rewrites[row] = "".join(new for _, new in kept)
                    X["orig"][row] = "".join(old for old, _ in kept)
            passed = reader.on_side(list(rewrites.values()), [-sides[row] for row in rewrites]) >= X["check"]
            made |= {row: text for (row, text), good in zip(rewrites.items(), passed, strict=True) if good}
            advance()
    return made
