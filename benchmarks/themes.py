"""Measure `themes`: against people's categories and labels, on a planted rise and shuffles, and for speed.

python benchmarks/themes.py DATA categories opinions findings speed [--dev]
"""

import argparse
import resource
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

import antitone
from antitone.themes.encoder import ENGLISH, open_encoder
from antitone.themes.findings import findings
from antitone.themes.periods import best_grain, periods
from record import ANTITONE, record, timed

PLANTED = [
    "The app drains my battery.",
    "My phone's battery is dead after one ride.",
    "It eats far too much battery.",
    "Terrible battery use since last week.",
]


def aspects(name: str) -> pandas.DataFrame:
    """A row for each aspect of each sentence."""
    if name == "semeval16_aspects":
        return pandas.read_csv(arguments.data / name / f"{'train' if arguments.dev else 'test'}.csv.gz")
    rows = pandas.read_csv(arguments.data / name / "all.csv.gz")
    return rows[[zlib.crc32(text.encode()) % 2 != arguments.dev for text in rows.text]]


def located(rows: pandas.DataFrame, texts: list[str], report) -> list[list[tuple[str, str]]]:
    """For each row, the theme and label of the opinion that holds its term, or else of all, longest first."""
    mentions = defaultdict(list)
    for theme in [*report.themes, report.other]:
        for row, start, end, label in theme.mentions:
            mentions[texts[row]].append((start - end, start, end, theme.name, label))
    found = []
    for text, term in zip(rows.text, rows.term, strict=True):
        at, own = text.find(term) if isinstance(term, str) else -1, sorted(mentions[text])
        found.append([each[3:] for each in [each for each in own if each[1] <= at < each[2]] or own])
    return found


def categories() -> None:
    from bertopic import BERTopic
    from umap import UMAP

    model = antitone.load("base", precision="auto")
    for name in ("semeval16_aspects", "oats_aspects"):
        for domain, rows in aspects(name).groupby("domain"):
            places, texts = rows.text.factorize()
            texts = list(texts)
            report, vectors = model.themes(texts), open_encoder(ENGLISH, "cpu").means(texts)
            ours = [next((theme for theme, _ in each if theme), "") for each in located(rows, texts, report)]
            reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=0)
            found = {
                "antitone": np.array(ours),
                "bertopic": np.array(BERTopic(umap_model=reducer).fit_transform(texts, vectors)[0])[places],
            }
            for title, count in (("true", rows.category.nunique()), ("our", len(report.themes) + 1)):
                clusters = KMeans(count, n_init=3, random_state=0).fit_predict(vectors)
                found[f"k-means, {title} k"] = clusters[places]
            single = (rows.groupby("text").category.transform("nunique") == 1) & ~rows.duplicated("text")
            figures = {
                title: {
                    method: round(adjusted_mutual_info_score(rows.category[kept], labels[kept]), 3)
                    for method, labels in found.items()
                }
                for title, kept in (("aspects", np.ones(len(rows), bool)), ("single", single.to_numpy()))
            }
            keep(f"categories {name} {domain}", figures | {"themes": len(report.themes), "rows": len(rows)})


def opinions() -> None:
    model = antitone.load("base", precision="auto", classes=2)

    def score(case: str, rows: pandas.DataFrame, found: list[list[str]]) -> None:
        """An aspect takes the label of most of its opinions. With none or a tie, it takes its text's."""
        whole = model.predict(rows.text)
        votes = np.array([each.count("positive") - each.count("negative") for each in found])
        ours = np.where(votes > 0, "positive", np.where(votes < 0, "negative", whole))
        mixed = (rows.groupby("text").label.transform("nunique") > 1).to_numpy()
        if "term" in rows:  # without a term, nothing tells which opinion is meant
            mixed = mixed & rows.term.notna().to_numpy()
        figures = {
            title: {
                "aspects": int(kept.sum()),
                "opinion": round(100 * (ours == rows.label)[kept].mean(), 1),
                "whole text": round(100 * (whole == rows.label)[kept].mean(), 1),
            }
            for title, kept in (("all", np.ones(len(rows), bool)), ("disagreeing", mixed))
        }
        keep(f"opinions {case}", figures | {"with an opinion": round(100 * np.mean([*map(bool, found)]), 1)})

    rows = aspects("semeval16_aspects").query("label != 'neutral'")
    texts = list(rows.text.unique())
    found = located(rows, texts, model.themes(texts))
    score("semeval16_aspects", rows, [[label for _, label in each] for each in found])

    names = ["food", "service", "ambiance", "noise"]
    reviews = pandas.read_csv(
        arguments.data / "cebab_aspects" / f"{'dev' if arguments.dev else 'test'}.csv.gz"
    )
    labels = defaultdict(list)
    for theme in model.themes(reviews.text, themes=names).themes:
        for mention in theme.mentions:
            labels[mention.row, theme.name].append(mention.label)
    rows = reviews[["text", *names]].melt("text", names, "aspect", "label", ignore_index=False)
    rows = rows[rows.label.isin(["negative", "positive"])]
    found = [labels[each] for each in zip(rows.index, rows.aspect, strict=True)]
    score("cebab_aspects", rows.reset_index(drop=True), found)


def planted_findings() -> None:
    """The reviews span two months. One in fifty of December's gets a new complaint, and 1 in 500 before."""
    rows = pandas.read_csv(arguments.data / "uber_app" / "all.csv.gz").fillna({"text": ""})
    draw = np.random.default_rng(0)
    chosen = draw.random(len(rows)) < np.where(rows.date >= "2024-12", 0.02, 0.002)
    rows.loc[chosen, "text"] += "\n" + draw.choice(PLANTED, chosen.sum()).astype(object)
    report = antitone.load("base", precision="auto").themes(rows.text, by=rows.app_version, dates=rows.date)
    series = [(theme, label) for theme in report.themes for label in ("negative", "positive")]
    marks = np.zeros((len(rows), len(series)), np.int32)
    for column, (theme, label) in enumerate(series):
        marks[[each.row for each in theme.mentions if each.label == label], column] = 1
    every = [each.row for theme in [*report.themes, report.other] for each in theme.mentions]
    lengths = np.bincount(every, minlength=len(rows))
    groups, dates, false = report.reviews.groups, report.reviews.dates, []
    for _ in range(200):
        shuffled = draw.permutation(dates)
        calendars = [periods(shuffled, grain) for grain in (best_grain(dates), "month")]
        names = [(theme.name, label) for theme, label in series]
        mixed = draw.permutation(groups.codes), groups.names
        false.append(bool(findings(sparse.csr_array(marks), names, lengths, mixed, calendars)))
    told = [each["sentence"] for each in report.to_dict()["findings"] if each["kind"] != "group"]
    keep("findings", {"planted": int(chosen.sum()), "changes": told, "shuffles": 200, "false": sum(false)})


def speed() -> None:
    rows = pandas.read_csv(arguments.data / "uber_app" / "all.csv.gz")
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            pandas.concat([rows] * times).to_csv(data := Path(folder, "reviews.csv"), index=False)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            cost = timed([*ANTITONE, "themes", data, "--date=date", "-o", Path(folder, "report.html")])
            cost["cpu_seconds"] = round(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, 1)
            record("themes", f"speed {times * len(rows)} reviews", cost)


def keep(case: str, figures: dict) -> None:
    if arguments.dev:
        print(case, figures, flush=True)
    else:
        record("themes", case, figures, timed=False)


CASES = {"categories": categories, "opinions": opinions, "findings": planted_findings, "speed": speed}
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("cases", nargs="+", choices=CASES)
parser.add_argument("--dev", action="store_true", help="Use the splits for tuning, and record nothing.")
arguments = parser.parse_args()
for chosen_case in arguments.cases:
    CASES[chosen_case]()
