import numpy as np

from antitone.themes.encoder import open_encoder
from antitone.themes.naming import Terms
from antitone.themes.vocabulary import SUBSTANCE, learn_vocabulary


def test_a_name_is_the_usual_phrase_as_written(subject_encoder):
    groups = [
        ["Great work-life balance", "No work life balance at all", "The work life balance is poor"],
        ["The OTP never comes", "I waited for the OTP", "No otp"],
        ["Check in was slow", "A quick check in", "The check in took ages"],
    ]
    texts, encoder = [text for group in groups for text in group], open_encoder(subject_encoder, "cpu")
    terms = Terms.count(texts, learn_vocabulary([], encoder, True))
    names = terms.names(np.arange(9).reshape(3, 3), np.zeros((3, 128)))
    assert names == ["Work life balance", "OTP", "Check in"]


def test_verdicts_brands_and_the_thing_reviewed_are_no_subject(subject_encoder):
    texts = ["We think that this camera is great, and we like the battery that Zentro put in it for ZBC."] * 9
    vocabulary = learn_vocabulary(texts, open_encoder(subject_encoder, "cpu"), True, ["Zentro Battle Club"])
    keys = ["battery", "camera", "great", "zentro", "zbc", "think", "the"]
    assert [
        key for key, weight in zip(keys, vocabulary.weights(keys), strict=True) if weight >= SUBSTANCE
    ] == ["battery"]
