"""Save tiny models with the installed antitone, and their outputs, in tests/formats/FORMAT_VERSION.

Run it once for each released format. Later code must open those models, so they are never written again.
"""

import csv
import json
import random
import shutil
import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from antitone import SentimentClassifier, load
from antitone.cli import main
from antitone.methods.robust.predictor import MirrorPredictor
from formats import outputs
from toy import WORDS, branded, reviews

FORMATS = Path(outputs.__file__).parent
ENGLISH = [
    "The meal is not good, and I don't think the room is bad.",
    "It’s an awful film, and they didn’t say we‘d love it 😡",
    "The &quot;story&quot; isn&#39;t great &amp; it&apos;s poor.<br />We&nbsp;left<br>at the end.",
    "See https://example.com/a?b=1 or WWW.example.org for the superb camera 👍🏽",
    "In the U.K. the phone is 4.99, or 1,000 with v2.1, and that is a terrible price!",
    "The café is naïve, but the cafe\u0301 next to it has an EXCELLENT crème brûlée.",
    "I do n't think the “service” -LRB- our top_pick -RRB- is boring ; you 're sure I 'm not .",
    "We've had it for a week, and you'll see that the battery is crappy.",
    "Honestly, the ending is decent.",
]
SIMPLE = ["The meal is good.", "Well, our room is awful!", "I think the film is not great."]
UNUSUAL = [
    "",
    " \n",
    "😡",
    "👨‍👩‍👧 🇬🇧",
    "很好 отлично",
    " ".join(reviews(30, 5)[0]),
]  # the last spans windows
SETTINGS = {
    "lexicon": "inputs/lexicon.csv",
    "precision": "float32",
    "min_batches": 0,
    "batch_size": 32,
    "learning_rate": 0.02,
    "embedding_size": 8,
    "hidden_size": 8,
    "embedding_dropout": 0.1,
    "word_dropout": 0.05,
    "generator_size": 8,
    "samples": 2,
    "policy_size": 8,
    "policy_warmup_epochs": 4,
    "policy_epochs": 1,
    "joint_epochs": 1,
    "pair_epochs": 1,
    "word_epochs": 2,
}
TUNING = {"schedule": "constant", "learning_rate": 0.002, "batch_size": 16, "dropout": 0.0, "patience": 0}


def corpus(classes=2, source=None):
    """The awkward texts are in training under every label, so that their words have vectors of their own."""
    texts, labels = source or reviews(420, classes)
    extra = [(text, label) for text in ENGLISH for label in dict.fromkeys(labels)] * 2
    return [*texts, *(text for text, _ in extra)], [*labels, *(label for _, label in extra)]


def jumbles():
    """Many words in odd company. Some lie near a selector's threshold, where a small shift shows."""
    draw, words = random.Random(0), " ".join(reviews(50, 5)[0] + ENGLISH).split()
    return [" ".join(draw.choices(words, k=20)) for _ in range(40)]


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def write_inputs():
    """What the saved settings name, by relative paths, so that a clone can train again."""
    Path("inputs").mkdir()
    sides = [WORDS["negative"], WORDS["positive"]]
    entries = [
        (word, "ADJ", " ".join(others[:3]), own[place - 1])
        for own, others in (sides, sides[::-1])
        for place, word in enumerate(own)
    ]
    nouns = [("film", "NOUN", "", "story movie"), ("meal", "NOUN", "", "dinner")]
    write_csv(SETTINGS["lexicon"], [("word", "pos", "antonyms", "synonyms"), *entries, *nouns])
    texts, labels = corpus(5)
    stars = [list(WORDS).index(label) + 1 for label in labels]
    write_csv("inputs/stars.csv", [("text", "label"), *zip(texts, stars, strict=True)])

    backend = Tokenizer(models.BPE(unk_token="<unk>"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    backend.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=400, special_tokens=special))
    backend.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>")
    shape = {"vocab_size": len(tokenizer), "max_position_embeddings": 32, "pad_token_id": 1}
    shape |= {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "initializer_range": 0.1}
    names = dict(enumerate(["POSITIVE", "NEGATIVE", "NEUTRAL"]))
    torch.manual_seed(0)
    for name, model in {
        "bert": transformers.BertModel(transformers.BertConfig(intermediate_size=16, **shape)),
        "distilbert": transformers.DistilBertModel(transformers.DistilBertConfig(hidden_dim=16, **shape)),
        "classifier": transformers.BertForSequenceClassification(
            transformers.BertConfig(intermediate_size=16, id2label=names, **shape)
        ),
    }.items():
        model.save_pretrained(f"inputs/{name}")
        tokenizer.save_pretrained(f"inputs/{name}")


def fit(method, encoder, data, **settings):
    classifier = SentimentClassifier(
        method, encoder, epochs=4, device="cpu", settings=SETTINGS | settings, verbose=False
    )
    return classifier.fit(*data)


def save_trained():
    texts, labels = corpus(3)
    numbers = [{"negative": -1, "neutral": 0, "positive": 1}[label] for label in labels]
    small = {"hidden_size": 32, "layers": 1, "learning_rate": 0.005}
    single = fit("plain", "transformer", (texts, numbers), **small)
    single.save("models/single-transformer")
    wide = small | {"hidden_size": 128, "learning_rate": 0.001}  # smaller matrices would stay in float32
    fit("plain", "transformer", corpus(), **wide).export("models/single-transformer-int8", int8=True)

    hosted = load("inputs/classifier", device="cpu")
    hosted.model_.candidates.lexicon = single.model_.candidates.lexicon  # WordNet's takes nearly 1 MB
    hosted.save("models/single-hosted")

    command = "train inputs/stars.csv -o models/single-stars --classes 3 --method plain --encoder lstm"
    settings = SETTINGS | {"epochs": 4, "device": "cpu", "bidirectional": "true", "pooling": "last"}
    main(
        [*command.split(), *(f"--set={key}={value}" for key, value in settings.items())],
        standalone_mode=False,
    )

    # On data this easy, `robust` and `dsa` would not choose to use their second sides. The mirror reads
    # sub-words, since swapping one unknown word for another would tie its sides, for rounding to decide.
    mirror = fit("robust", "inputs/bert", corpus(source=branded(600, agreement=0.8, noise=0.1)), **TUNING)
    side = mirror.model_.predictor
    mirror.model_.predictor = MirrorPredictor(side, 0.99, replace(side.calibration, scale=0.9))
    mirror.save("models/mirror-robust")
    blend = fit("dsa", "lstm", corpus())
    blend.model_.predictor.margin, blend.model_.predictor.weight = 0.01, 0.4
    blend.save("models/blend")

    dual = fit("rcda", "lstm", corpus(), tau=0.99)
    dual.save("models/dual")
    dual.export("models/dual-onnx")
    selective = fit("selector-ppo", "inputs/bert", corpus(), policy_gist=True, **TUNING)
    selective.save("models/selective-bert")
    selective.export("models/selective-bert-onnx")
    wordwise = fit("word-sentiment", "inputs/distilbert", corpus())
    wordwise.save("models/wordwise-distilbert")
    wordwise.export("models/wordwise-distilbert-onnx")


def write_expected():
    texts = {"all": ENGLISH + UNUSUAL + jumbles(), "english": ENGLISH + SIMPLE, "simple": SIMPLE}
    expected = {"texts": texts, "sentiment_table": outputs.sentiment_table_digest(), "models": {}}
    for folder in sorted(Path("models").iterdir()):
        classifier = load(folder, device="cpu")
        expected["models"][folder.name] = {
            "record": outputs.record(classifier),
            "probabilities": classifier.model_.probabilities(texts["all"]).tolist(),
            "sides": outputs.sides(classifier, texts["english"]),
            "explanations": outputs.explanations(classifier, texts["english"]),
            "flips": outputs.flips(classifier, texts["simple"]),
        }
    Path("expected.json").write_text(json.dumps(expected) + "\n")


def freeze():
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_inputs()
        Path("models").mkdir()
        load("inputs/classifier", device="cpu").save("trial")
        version = json.loads(Path("trial/antitone.json").read_bytes())["format_version"]
        shutil.rmtree("trial")
        if (destination := FORMATS / str(version)).exists():
            sys.exit(f"Format {version} is already frozen in {destination}, and must stay as it is.")
        save_trained()
        write_expected()
        shutil.copytree(scratch, destination)
    print(f"Froze format {version} in {destination}.")


if __name__ == "__main__":
    freeze()
