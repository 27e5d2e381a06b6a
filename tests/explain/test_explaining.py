from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone.explain.attribution import attribute
from antitone.explain.explaining import Polarities
from antitone.model.model import Model
from antitone.model.polarity import polarity
from antitone.text.passages import Passages
from toy import reviews, small

ODD_TEXTS = [
    "",
    " ",
    "zzqx",
    "NA",
    "arrived😡😡 👨‍👩‍👧 cafe\u0301",
    "so\u00a0 good<br />\nI do n't",
    "<b>&amp;",
]


def spelled(explanation):
    return [explanation.text[word.start : word.end] for word in explanation.words]


def test_an_explanation_carries_the_prediction(any_model):
    texts = reviews(20, seed=1)[0] + ODD_TEXTS
    for explanation, prediction in zip(any_model.explain(texts), any_model.predictions(texts), strict=True):
        assert (explanation.text, explanation.label) == (prediction.text, prediction.label)
        assert explanation.probabilities == pytest.approx(prediction.probabilities)
        assert all(np.isfinite(word.score) for word in explanation.words)


def test_the_sentiment_word_decides_and_has_the_right_sign(any_model):
    texts, labels = reviews(40, seed=2)
    for explanation, label in zip(any_model.explain(texts), labels, strict=True):
        assert explanation.deciding_words[0] == spelled(explanation)[-2]
        assert (explanation.words[-2].score > 0) == (label == "positive") == (explanation.score > 0)
        assert explanation.deciding_phrases == [explanation.text[:-1]] or "," in explanation.text
        assert explanation.tone == label


def test_each_occurrence_has_its_own_span_and_score(any_model):
    (explanation,) = any_model.explain(["superb superb superb"])
    assert [(word.start, word.end) for word in explanation.words] == [(0, 6), (7, 13), (14, 20)]
    assert all(word.score > 0 for word in explanation.words)


def test_a_long_text_is_explained_to_its_end(any_model):
    (explanation,) = any_model.explain(["okay " * 700 + "awful"])
    assert len(explanation.words) == 701
    assert explanation.words[-1].score == min(word.score for word in explanation.words) < 0


def test_batch_mates_change_nothing(any_model):
    texts = reviews(10, seed=3)[0] + ODD_TEXTS
    for text, together in zip(texts, any_model.explain(texts), strict=True):
        (alone,) = any_model.explain([text])
        assert [word.kept for word in alone.words] == [word.kept for word in together.words]
        assert [w.score for w in alone.words] == pytest.approx([w.score for w in together.words], abs=1e-3)


def test_words_are_whole(plain):
    (explanation,) = plain.explain(["I DON’T love the U.K. cut at $4.99😡😡 👨‍👩‍👧 cafe\u0301"])
    assert "|".join(spelled(explanation)) == "I|DON’T|love|the|U.K.|cut|at|$|4.99|😡|😡|👨‍👩‍👧|cafe\u0301"


def test_spellings_of_a_contraction_are_explained_alike(any_model):
    spellings = any_model.explain([f"I {word} think it is good" for word in ("don't", "don’t", "do n't")])
    assert len({tuple((round(word.score, 3), word.kept) for word in each.words) for each in spellings}) == 1


def test_a_longer_scale_orders_the_scores():
    classifier = small(epochs=4).fit(*reviews(400, 5))
    found = classifier.explain(
        [f"The film is {word}" for word in ("horrible", "bad", "blue", "good", "perfect")]
    )
    scores = [each.words[-1].score for each in found]
    assert scores == sorted(scores)
    assert scores[1] < 0 < scores[3]
    assert found[2].deciding_words == []


def test_attribution_sees_negation_redundancy_and_a_skewed_prior(plain, monkeypatch):
    def log_probs(texts):
        odds = np.array([5.0 + (-2 if "never good" in text else 2 * ("good" in text)) for text in texts])
        return -np.logaddexp(0, np.outer(odds, [1, -1]))

    monkeypatch.setattr(Model, "log_probs", staticmethod(log_probs))

    passages = Passages(["it is never good", "good good"])
    kept = [np.arange(length) for length in passages.lengths]
    negated, repeated = attribute(Polarities(plain.model_).centred, passages, kept, [-1, 1])
    assert np.abs(negated[:2]).max() < 0.2
    assert negated[2] < -1
    assert (repeated > 0).all()


def test_a_word_counts_for_less_in_a_clause_that_says_little():
    def polarities(texts):
        return np.array(
            [0.0 if "plot" in text and "good" in text else 2.0 * ("good" in text) for text in texts]
        )

    passages = Passages(["the plot has good guys . it is very good"])
    (scores,) = attribute(polarities, passages, [np.arange(10)], [1])
    assert 0 < 10 * scores[3] < scores[9]


def test_punctuation_by_itself_has_no_sentiment_and_an_emoji_may():
    passages = Passages(["so . 😡 $"])
    (scores,) = attribute(
        lambda texts: np.array([-1.0 * (len(t) == 1) for t in texts]), passages, [np.arange(4)], [-1]
    )
    assert (scores < 0).tolist() == [False, False, True, False]


def test_attribution_reads_a_linear_amount_of_text():
    def characters(words):
        seen, passages = [], Passages([" ".join(f"w{n:05}" for n in range(words))])
        attribute(
            lambda texts: seen.extend(set(texts)) or np.zeros(len(texts)), passages, [np.arange(words)], [1]
        )
        return sum(map(len, seen))

    assert characters(3200) < 10.1 * characters(320)
    assert characters(3200) < 5 * 3200 * len("w00000 ")  # leaving out every word would read it 16 times


@pytest.mark.parametrize("side", [-1, 1])
def test_a_negation_is_seen_deep_in_a_long_text(side):
    def polarities(texts):
        return np.array([2.0 * ("good" in text) * (-1) ** ("never" in text) for text in texts])

    passages = Passages(["we sat down at the table . " * 100 + "it is never good"])
    (scores,) = attribute(polarities, passages, [np.arange(704)], [side])
    assert scores[703] < 0
    if side < 0:  # only in a clause that supports the label is a negator with no tone of its own sought
        assert scores.argmin() == 702 and scores[702] < -1


def test_polarity_is_the_log_odds_of_two_classes_and_zero_for_the_middle():
    assert polarity(np.log([[0.2, 0.8]])) == pytest.approx(np.log(4))
    assert polarity(np.log([[0.05, 0.9, 0.05]])) == pytest.approx(0)


class Page(HTMLParser):
    """The tags of a page, and the text of its reviews."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self._inside = set(), [], False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if ("class", "text") in attributes:
            self.texts.append("")
            self._inside = True

    def handle_endtag(self, tag):
        self._inside = self._inside and tag != "p"

    def handle_data(self, data):
        if self._inside:
            self.texts[-1] += data


def test_a_page_shows_each_text_as_it_is(any_model):
    texts = [*ODD_TEXTS, '<script>alert("x")</script> {{ 1 }} superb <img src=x>', "  awful  film \n"]
    explanations = any_model.explain(texts)
    for html in (explanations.to_html(), explanations._repr_html_()):
        assert Page(html).texts == texts
        assert not {"img", "br"} & Page(html).tags and "<script>" not in html
    assert Page(explanations[-1]._repr_html_()).texts == texts[-1:]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["good", "n't", "'s", " ", "<br>", "😡", "é", ".", "\n"]) | st.text(max_size=4))
)
def test_spans_are_in_order_and_the_pieces_spell_the_text(selective, parts):
    (explanation,) = selective.explain(["".join(parts)])
    ends = [offset for word in explanation.words for offset in (word.start, word.end)]
    assert ends == sorted(ends)
    assert all(word.start < word.end for word in explanation.words)
    assert "".join(piece.text for piece in explanation.pieces()) == explanation.text
    assert any(word.kept for word in explanation.words) == bool(explanation.words)
