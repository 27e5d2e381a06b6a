from antitone.text.edits import apply_edits
from toy import branded, reviews


def test_each_text_is_followed_by_its_checked_rewrites(plain):
    texts, labels = ["The meal is good.", "The room is here.", "The film is awful!"], ["pos", "neg", "neg"]
    rows = plain.augment(texts, labels, groups=["row-1", None, None], infill=None)
    assert [(row.version, row.label, row.pair) for row in rows] == [
        ("original", "positive", "row-1"),
        ("rewrite", "negative", "row-1"),
        ("original", "negative", "new-row-2"),
        ("original", "negative", "new-row-3"),
        ("rewrite", "positive", "new-row-3"),
    ]
    assert apply_edits(texts[2], rows[4].edits) == rows[4].text


def test_a_text_that_the_model_misreads_gets_no_rewrite(plain):
    assert len(plain.augment(["The meal is good, good and slow."], ["negative"], infill=None)) == 1


def test_a_model_that_leans_checks_with_the_shortcut_hidden(leaning):
    texts, labels = branded(200, agreement=1, seed=1, noise=0)
    rewrites = [row for row in leaning.augment(texts, labels, infill=None) if row.version == "rewrite"]
    assert len(rewrites) > 40
    assert all(("Zentro" in row.text) == (row.label == "positive") for row in rewrites)
    assert leaning.score([row.text for row in rewrites], [row.label for row in rewrites]) < 0.5


def test_evaluate_counts_a_pair_only_if_every_version_is_right(plain):
    texts, labels = reviews(8)
    labels[0] = "positive"  # its group now has one label, and is no pair
    texts[2] = "The meal is good."
    scores = plain.evaluate(texts, labels, groups=["a", "a", "b", "b", "c", "c", None, None])
    assert (scores.pairs, scores.pair_consistency) == (2, 0.5)
    assert plain.evaluate(texts, labels).pair_consistency is None
