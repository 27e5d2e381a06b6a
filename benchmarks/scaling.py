"""Train for one epoch on a tenth of a large file and on all of it, for the epoch's time and the peak memory.

python benchmarks/scaling.py DATA/yelp5/train.csv.gz --method plain --encoder lstm
"""

import argparse
import json
import tempfile
from pathlib import Path

from antitone.data.reading import read_examples
from record import ANTITONE, record, timed

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
arguments, flags = parser.parse_known_args()
examples, figures = read_examples([arguments.data], note=print), {}
with tempfile.TemporaryDirectory() as folder:
    data, model = Path(folder, "rows.jsonl"), Path(folder, "model")
    for step in (10, 1):
        rows = list(zip(examples.texts, examples.labels.tolist(), strict=True))[::step]
        data.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
        cost = timed([*ANTITONE, "train", data, "-o", model, "--epochs=1", *flags])
        epochs = {
            row["phase"]: round(row["seconds"], 1) for row in json.loads((model / "curves.json").read_text())
        }
        figures[f"{len(rows)} rows"] = cost | {"epoch_seconds": epochs}
record("scaling", " ".join([arguments.data.parent.name, *flags]), figures)
