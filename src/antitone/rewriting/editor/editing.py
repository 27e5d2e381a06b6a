"""Rewrite single sentences: write some drafts of each, read them again, and mend those half reversed."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from antitone.model.model import Model
from antitone.networks.batches import by_length
from antitone.networks.modules.hardware import memory_refusal
from antitone.rewriting.editor.beams import likeliest
from antitone.rewriting.editor.drafts import BEAMS, UNMARKED, Draft, Sentence
from antitone.rewriting.editor.guards import mend
from antitone.rewriting.editor.network import ODD, STALE, EditorNetwork, Reading
from antitone.rewriting.editor.prompts import Prompter
from antitone.rewriting.editor.spelling import Spelling

_MARGIN = 1.0  # nats for each beam, by which a draft may trail the likeliest
_BATCH_TOKENS = 4096  # of input, times the beams
_HALF_DONE = 0.25  # a draft with a stale mark as high as this is edited again


class _Written(NamedTuple):
    sentence: Sentence
    spelling: Spelling
    log_prob: float


class Editor:
    """`judge` gives a second opinion of each draft."""

    def __init__(self, network: EditorNetwork, prompter: Prompter, judge: Model) -> None:
        self.network, self.prompter, self.judge = network, prompter, judge

    @torch.inference_mode()
    def draft(
        self, sentences: Sequence[Sentence], beams: int = BEAMS, pause: Callable[[], None] = lambda: None
    ) -> None:
        """Fill in each sentence's marks and drafts."""
        with memory_refusal():
            originals = [_Written(each, each.spelling, 0.0) for each in sentences]
            for sentence, (old_side, _) in zip(sentences, self._sides(originals), strict=True):
                sentence.old_side = old_side
            self._check(list(self._write(originals, beams, pause)), pause)
            halves = [
                _Written(each, Spelling(best.plain), best.log_prob)
                for each in sentences
                if each.drafts and (best := each.drafts[0]).stale > _HALF_DONE
            ]
            self._check(list(self._write(halves, beams, pause)), pause)

    def _write(self, texts: Sequence[_Written], beams: int, pause: Callable[[], None]) -> Iterator[_Written]:
        for rows, marks, reading in self._readings(texts, _BATCH_TOKENS // beams, pause):
            for row, own in zip(rows, marks, strict=True):
                texts[row].sentence.marks = texts[row].sentence.marks or own[:, STALE].tolist()
            wanted = [at for at, row in enumerate(rows) if texts[row].sentence.opinionated]
            chosen = Reading(*(part[wanted] for part in reading))
            found = likeliest(self.network, chosen, beams, _MARGIN * beams) if wanted else []
            for at, outputs in zip(wanted, found, strict=True):
                sentence, _, before = texts[rows[at]]
                for log_prob, ids in outputs:
                    yield _Written(sentence, Spelling(self.prompter.text(ids)), before + log_prob)

    def _check(self, written: Sequence[_Written], pause: Callable[[], None]) -> None:
        """Add those that are new and allowed to their sentences' drafts."""
        allowed: dict[tuple[Sentence, str], _Written] = {}
        for sentence, spelling, log_prob in written:
            mended = mend(sentence, spelling)
            if mended and all(mended.plain != draft.plain for draft in sentence.drafts):
                allowed.setdefault((sentence, mended.plain), _Written(sentence, mended, log_prob))
        texts = list(allowed.values())
        sides = self._sides(texts)
        for rows, marks, _ in self._readings(texts, _BATCH_TOKENS // BEAMS, pause):
            for row, own in zip(rows, marks, strict=True):
                texts[row].sentence.drafts.append(_draft(texts[row], own, *sides[row]))
        for each in texts:
            each.sentence.drafts.sort(key=lambda draft: -draft.quality)

    def _readings(
        self, texts: Sequence[_Written], budget: int, pause: Callable[[], None]
    ) -> Iterator[tuple[list[int], list[np.ndarray], Reading]]:
        """For each batch: its rows, and their marks [tokens of the spelling, 2] as probabilities."""
        prompts = [self.prompter.prompt(each.spelling, each.sentence.side) for each in texts]
        for batch in by_length([len(prompt.ids) for prompt in prompts], budget):
            pause()
            rows = batch.tolist()
            reading = self.network.read([prompts[row].ids for row in rows])
            marks = reading.marks.sigmoid().cpu().numpy()
            yield rows, [prompts[row].by_token(own) for row, own in zip(rows, marks, strict=True)], reading

    def _sides(self, texts: Sequence[_Written]) -> list[tuple[float, float]]:
        """The judge's probabilities of the old side and of the new."""
        found = self.judge.probabilities([each.spelling.plain for each in texts])
        sides = self.judge.scale.sides * np.array([each.sentence.side for each in texts]).reshape(-1, 1)
        return list(
            zip((found * (sides < 0)).sum(1).tolist(), (found * (sides > 0)).sum(1).tolist(), strict=True)
        )


def _draft(written: _Written, marks: np.ndarray, old_side: float, new_side: float) -> Draft:
    sentence, spelling, log_prob = written
    changes, tokens = sentence.spelling.changes(spelling), sentence.spelling.tokens
    for at in sentence.protected:  # it may stay on the old side
        marks[at + sum(len(each.new) - len(each.old) for each in changes if each.old.stop <= at), STALE] = 0
    gone = [at for each in changes for at in each.old if tokens[at].plain.isalpha()]
    return Draft(
        spelling.plain,
        [each.edit for each in changes],
        log_prob,
        changed=sum(max(len(each.old), len(each.new)) for each in changes) / len(tokens),
        lost=sum(sentence.marks[at] < UNMARKED for at in gone),
        stale=float(marks[:, STALE].max()),
        odd=max(float(marks[max(0, each.new.start - 1) : each.new.stop + 1, ODD].max()) for each in changes),
        old_side=old_side,
        new_side=new_side,
    )
