import pytest

from antitone import InputError
from browsing import check_look, chromium, visiting
from toy import SUBJECTS, branded, reviews, small, two_fields


@pytest.fixture(scope="module")
def report(leaning, cured):
    return leaning.audit(*branded(400, agreement=0.9, seed=2, noise=0), against=cured)


def test_the_planted_terms_lead_and_the_cured_model_ignores_them(report):
    assert {(each.term, each.label, each.pushes) for each in report.shortcuts[:2]} == {
        ("zentro", "negative", "negative"),
        ("kivara", "positive", "positive"),
    }
    assert sum(each.count for each in report.shortcuts[:2]) == 400
    assert min(each.pull for each in report.shortcuts[:2]) > 0.25
    assert max(each.pull for each in report.against.shortcuts) < 0.1
    assert report.accuracy_opposed < 0.3 < 0.9 < report.against.accuracy_opposed
    assert report.checks["opposites"].passed < 0.3 < 0.6 < report.against.checks["opposites"].passed


def test_the_verdict_names_the_better_model_and_a_command_for_the_other(report):
    assert report.verdict.startswith("Use robust on lstm.") and "the gap is real" in report.verdict
    assert report.weakness.command.split()[-2:] in (["--shortcut", "zentro"], ["--shortcut", "kivara"])
    assert report.weakness.command in report.verdict and report.weakness.command in report.to_html()


@pytest.mark.parametrize("agreement", [0.1, 0.5])
def test_a_leaning_model_is_not_recommended_where_its_shortcut_is_reversed_or_gone(leaning, cured, agreement):
    result = leaning.audit(*branded(200, agreement, seed=6, noise=0), against=cured)
    assert result.verdict.startswith("Use robust on lstm.")


def test_a_model_is_no_better_than_itself_and_has_no_empty_tile(plain):
    result = plain.audit(*reviews(100, seed=2), against=plain)
    assert "may be chance" in result.verdict and "Use " not in result.verdict
    assert result.weakness is None and "n/a" not in result.to_html()


def test_topics_are_listed_and_a_learnt_one_shows_on_balanced_texts(witness, knowing, tmp_path):
    leaning = small(epochs=1).fit(*two_fields(600, agreement=1, noise=0.7)[:2])
    texts, labels, fields = two_fields(800, 0.9, seed=1, noise=0.2)
    result = leaning.audit(texts, labels, against=knowing, confounder=fields)
    assert result.topics and all(each.name.split(", ")[0] in SUBJECTS[each.label] for each in result.topics)
    assert result.accuracy_opposed < 0.3 < 0.7 < result.against.accuracy_opposed
    assert "--confounder" in result.weakness.command
    assert not result.label_errors and result.confident_mistakes
    balanced = leaning.audit(*two_fields(800, 0.5, seed=1, noise=0)[:2])
    assert not balanced.topics and "texts about" in balanced.verdict
    (tmp_path / "audit.html").write_text(result.to_html(), "utf-8")
    with chromium() as browser, visiting(browser, (tmp_path / "audit.html").as_uri()) as page:
        check_look(page)


def test_an_edit_that_the_witness_cannot_follow_counts_against_no_model(witness, plain):
    checks = plain.audit(*reviews(200, seed=5)).checks  # nor has the witness seen a negation
    assert checks["negation"].vetted and checks["negation"].cases < 20 < checks["opposites"].cases


def test_an_example_shows_the_term_where_it_misleads(report):
    shortcut = report.shortcuts[0]
    example = shortcut.examples[0]
    assert (example.term.lower(), example.predicted) == (
        shortcut.term,
        shortcut.label,
    ) and example.label != shortcut.label


def test_a_reversed_shortcut_is_still_measured(leaning):
    worst = leaning.audit(*branded(200, agreement=0, seed=3)).shortcuts[0]
    assert worst.pull > 0.25 and worst.pushes != worst.label


def test_a_wrong_label_is_disputed_but_a_shortcuts_victim_is_not(plain, report):
    texts, labels = reviews(100, seed=4)
    labels[6] = "positive"
    assert [each.text for each in plain.audit(texts, labels).label_errors] == [texts[6]]
    assert not plain.audit(texts[:20], labels[:20]).label_errors  # too few texts for a second opinion
    assert [each.text for each in plain.audit(texts[:20], labels[:20]).confident_mistakes] == [texts[6]]
    assert len(report.label_errors) < report.opposed / 4


def test_the_checks_catch_a_model_that_never_saw_a_negation(plain):
    checks = plain.audit(*reviews(200, seed=5)).checks
    assert checks["negation"].passed < 0.2 and checks["names"].passed > 0.9
    assert checks["negation"].failures[0].edits[0].new == " not"


def test_the_page_keeps_text_as_text_and_needs_nothing_else(leaning):
    texts, labels = branded(200, agreement=0.8)
    result = leaning.audit([f"<img src=x> {text}" for text in texts], labels)
    page = result.to_html()
    assert "&lt;img src=x&gt;" in page and "<img" not in page and "http" not in page.replace("http-equiv", "")
    assert "<script" not in page and "<h1>" not in result._repr_html_()


@pytest.mark.parametrize(("texts", "labels"), [(["good"], ["pos"]), (["good", "😡" * 500], ["pos", "neg"])])
def test_a_tiny_file_gets_a_report(texts, labels, any_model):
    result = any_model.audit(texts, labels)
    assert result.shortcuts == [] and "No neutral word or phrase predicts" in result.to_html()


def test_empty_texts_are_not_audited(plain):
    with pytest.raises(InputError, match="nothing to audit"):
        plain.audit([""], ["positive"])


def test_a_second_model_is_compared_only_if_it_can_be_grouped_as_the_first(plain):
    three = small(epochs=1).fit(*reviews(60, 3))
    assert plain.audit(*reviews(20), against=three).against.scores.labels == ["negative", "positive"]
    with pytest.raises(InputError, match=r"different numbers of labels.*--classes 2"):
        three.audit(*reviews(20, 3), against=plain)
