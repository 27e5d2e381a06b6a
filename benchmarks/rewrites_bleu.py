"""Compare rewrites with the four that people wrote of each Yelp sentence.

    python benchmarks/rewrites_bleu.py draw DATA WORK --count 300
    python benchmarks/rewrites.py flip WORK NAME                   # once for each system
    python benchmarks/rewrites_bleu.py score DATA WORK

A sentence with no `flipped` rewrite is scored as it stands.
"""

import argparse
import csv
import gzip
import json
from collections import defaultdict
from pathlib import Path
from random import Random

from sacrebleu import corpus_bleu

from antitone.text.words import word_keys
from record import record
from rewrites import systems

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("step", choices=["draw", "score"])
parser.add_argument("data", type=Path)
parser.add_argument("work", type=Path)
parser.add_argument("--count", type=int, help="of random sentences. Default: all")
given = parser.parse_args()

originals, references = {}, defaultdict(list)
for path, opener in (("yelp_pairs/test.csv", open), ("yelp_pairs_luo/test.csv.gz", gzip.open)):
    with opener(given.data / path, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            pair = row.get("source_pair", row["pair"])
            if row["version"] == "original":
                originals[pair] = row["text"]
            else:
                references[pair].append(row["text"])

if given.step == "draw":
    whole = [pair for pair in originals if len(references[pair]) == 4]
    drawn = Random(0).sample(whole, given.count or len(whole))
    given.work.mkdir(parents=True, exist_ok=True)
    texts = [{"kind": "sentence", "pair": pair, "text": originals[pair]} for pair in drawn]
    (given.work / "texts.json").write_text(json.dumps(texts))
else:
    texts = json.loads((given.work / "texts.json").read_text())
    theirs = [[" ".join(word_keys(references[each["pair"]][rank])) for each in texts] for rank in range(4)]
    for name, system in ({"unchanged": {"rewrites": [None] * len(texts)}} | systems(given.work)).items():
        rows = list(zip(system["rewrites"], texts, strict=True))
        ours = [" ".join(word_keys(rewrite or each["text"])) for rewrite, each in rows]
        bleu = corpus_bleu(ours, theirs, tokenize="none", force=True).score
        figures = {
            "texts": len(texts),
            "flipped": sum(bool(rewrite) for rewrite, _ in rows),
            "bleu": round(bleu, 1),
        }
        record("rewrites", f"{name} yelp_pairs", figures, timed=False)
