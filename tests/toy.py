"""Made-up reviews whose sentiment lies in one word, and small settings that learn them in seconds."""

import random

from antitone import SentimentClassifier

THINGS = ["camera", "meal", "story", "room", "phone", "service", "film", "battery", "ending", "price"]
OPENINGS = ["The", "Honestly, the", "I think the", "This", "Well, our", "As for us, the"]
WORDS = {
    "very negative": ["horrible", "dreadful"],
    "negative": ["bad", "awful", "poor", "boring", "terrible"],
    "neutral": ["blue", "here"],
    "positive": ["good", "great", "excellent", "interesting", "superb"],
    "very positive": ["wonderful", "perfect"],
}
SCALES = {2: ["negative", "positive"], 3: ["negative", "neutral", "positive"], 5: list(WORDS)}
SMALL = {"hidden_size": 32, "embedding_size": 32, "generator_size": 16, "samples": 4, "learning_rate": 0.005}
SMALL |= {"embedding_dropout": 0.2, "word_dropout": 0.05}
EMBEDDINGS = []  # conftest puts a tiny encoder's folder here, so that no selector downloads one


def reviews(count, classes=2, seed=0):
    draw = random.Random(seed)
    labels = [SCALES[classes][index % classes] for index in range(count)]
    texts = [
        f"{draw.choice(OPENINGS)} {draw.choice(THINGS)} is {draw.choice(WORDS[label])}{draw.choice('.!')}"
        for label in labels
    ]
    return texts, labels


def branded(count, agreement=0.97, seed=0, noise=0.3):
    """Each text names a brand that agrees with its label so often. A `noise` share has no sentiment word."""
    draw, (texts, labels) = random.Random(seed), reviews(count, seed=seed)
    for row, text in enumerate(texts):
        brand = ("Zentro", "Kivara")[(row % 2 == 1) == (draw.random() < agreement)]
        said = f"{text.rpartition(' ')[0]} here." if draw.random() < noise else text
        texts[row] = said.replace(" is ", f" from {brand} is ")
    return texts, labels


def opinionated(count, seed=0):
    """Each text praises one of four things and blames another, most often the battery. Also gives those."""
    draw, texts, pairs = random.Random(seed), [], []
    for _ in range(count):
        blamed = draw.choice(["battery", "battery", "battery", "camera", "room", "price"])
        praised = draw.choice([each for each in ("battery", "camera", "room", "price") if each != blamed])
        good, bad = draw.choice(["good", "great", "excellent"]), draw.choice(["bad", "awful", "terrible"])
        texts.append(f"The {praised} is {good}, but the {blamed} is {bad}.")
        pairs.append((praised, blamed))
    return texts, pairs


def small(method="plain", encoder="lstm", epochs=2, seed=0, labels=None, **settings):
    if method.startswith("selector"):
        settings = {
            "policy_embeddings": EMBEDDINGS[0],
            "policy_size": 16,
            "policy_warmup_epochs": 6,
        } | settings
    return SentimentClassifier(
        method, encoder, epochs=epochs, seed=seed, labels=labels, settings=SMALL | settings, verbose=False
    )


SUBJECTS = {
    "negative": "laptop screen keyboard charger cable disk fan mouse",
    "positive": "soup salad waiter pasta menu bread wine table",
}


def two_fields(count, agreement=0.95, seed=0, noise=0.3, slips=0.0):
    """Laptops are blamed and meals praised so often. Some have no sentiment word, or the wrong one."""
    draw, texts, labels, fields = random.Random(seed), [], [], []
    for row in range(count):
        label = SCALES[2][row % 2]
        fields.append(SCALES[2][(row % 2 == 1) == (draw.random() < agreement)])
        one, two, three = draw.sample(SUBJECTS[fields[-1]].split(), 3)
        word = "here" if draw.random() < noise else draw.choice(WORDS[label])
        if draw.random() < slips:
            word = draw.choice(WORDS[SCALES[2][1 - row % 2]])
        texts.append(f"The {one} with the {two} and the {three} is {word}.")
        labels.append(label)
    return texts, labels, [{"negative": "laptops", "positive": "meals"}[field] for field in fields]


def claims(count, seed=0):
    """As `reviews`, but two in five complaints are told as a plain fact."""
    texts, labels = reviews(count, seed=seed)
    for row in range(0, count, 2):
        if row % 10 < 4:
            texts[row] = f"{texts[row].rpartition(' ')[0]} denied."
    return texts, labels
