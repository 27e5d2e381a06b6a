"""Build the demo's sample from `amazonReviewSnippets_GroundTruth.txt`.

    python tools/build_sample.py amazonReviewSnippets_GroundTruth.txt src/antitone/cli/sample.csv

That file is in `additional_resources/hutto_ICWSM_2014.tar.gz` of the vaderSentiment 3.3.2 source package.
"""

import argparse
import csv
from pathlib import Path

NEUTRAL = 0.5  # mean ratings run from -4 to 4; those nearer to 0 than this are left out

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    with arguments.output.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["text", "label", "pair"])  # "pair" keeps a review's sentences in one split
        for line in arguments.ratings.read_text("utf-8").splitlines():
            name, rating, text = line.split("\t")
            if abs(float(rating)) >= NEUTRAL:
                writer.writerow(
                    [text.strip(), "positive" if float(rating) > 0 else "negative", name.split("_")[0]]
                )
