"""Whole texts, with a scripted stand-in for the editor's network."""

import numpy as np
import pytest

from antitone.rewriting.editor.drafts import Draft
from antitone.rewriting.editor.guards import mend
from antitone.rewriting.editor.spelling import Spelling
from antitone.rewriting.flipping import flip
from antitone.text.edits import apply_edits

# What replaces "good" in a sentence with each subject, and the stale mark of that draft.
SCRIPT = {"meal": {"bad": 0.01, "awful": 0.02, "poor": 0.5}, "room": {"bad": 0.01}, "film": {"bad": 0.99}}


class Scripted:
    def draft(self, sentences, beams, pause):
        for each in sentences:
            words = [token.plain for token in each.spelling.tokens]
            each.marks = [float(word == "good") for word in words]
            script = next((SCRIPT[word] for word in words if word in SCRIPT and each.opinionated), {})
            for word, stale in script.items():
                rewrite = mend(each, Spelling(each.spelling.plain.replace("good", word)))
                edits = [change.edit for change in each.spelling.changes(rewrite)]
                each.drafts.append(Draft(rewrite.plain, edits, -1, 0.1, 0, stale, 0.05, stale, 1 - stale))


def rewrites(classifier, text, **options):
    return next(flip(classifier.model_, [text], filler=Scripted(), to="negative", **options)).rewrites


def test_every_sentence_with_an_opinion_is_reversed_and_the_rest_is_untouched(plain):
    text = "The meal is good 👍.  We went on 1/5 {sic}.<br />The room is good.the meal is good"
    (best,) = rewrites(plain, text)
    assert best.text == apply_edits(text, best.edits) == text.replace("good", "bad").replace("👍", "👎")
    assert (best.flipped, best.unreversed) == (True, 0)


def test_a_further_rewrite_must_be_as_good(plain):
    found = rewrites(plain, "The meal is good.", n=5)
    assert [each.text for each in found] == ["The meal is bad.", "The meal is awful."]


def test_a_poor_draft_is_never_offered_and_leaves_its_review_unflipped(plain):
    assert rewrites(plain, "The film is good.") == []
    (partial,) = rewrites(plain, "The film is good." + " The meal is good." * 4)
    assert partial.text == "The film is good." + " The meal is bad." * 4
    assert (partial.flipped, partial.unreversed) == (False, 1)
    assert partial.outcome.startswith("only partly reversed")


@pytest.mark.parametrize(("reversible", "kept"), [(3, False), (4, True)])
def test_augment_lets_only_a_long_review_keep_an_old_sentence(plain, monkeypatch, reversible, kept):
    def log_probs(texts):
        return np.log([[0.9, 0.1] if "bad" in text else [0.1, 0.9] for text in texts]).reshape(-1, 2)

    monkeypatch.setattr(plain.model_, "log_probs", log_probs)
    monkeypatch.setattr("antitone.rewriting.flipping._writer", lambda *_: Scripted())
    rows = plain.augment(["The film is good." + " The meal is good." * reversible], ["positive"])
    assert any(row.version == "rewrite" for row in rows) == kept


def test_a_protected_phrase_stays_while_the_rest_changes(plain):
    (best,) = rewrites(plain, "The good meal is good", protect=["Good meal"])
    assert best.text == "The good meal is bad"
