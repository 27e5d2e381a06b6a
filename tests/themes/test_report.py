import csv
import json
from collections import Counter

import pandas
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

from antitone import InputError
from antitone.cli import main
from antitone.themes import analysis
from browsing import check_look, chromium, visiting
from toy import opinionated

pytestmark = pytest.mark.usefixtures("subject_encoder")
TEXTS, PAIRS = opinionated(240)
BLAMED = [blamed for _, blamed in PAIRS]
FRAME = pandas.DataFrame(
    {
        "text": TEXTS,
        "brand": [
            "Kivara" if thing == "room" or row % 4 == 0 else "Zentro" for row, thing in enumerate(BLAMED)
        ],
        "day": [
            f"{25 + row % 3}/0{6 if thing == 'camera' else 3 + row % 4}/2024"
            for row, thing in enumerate(BLAMED)
        ],
        "stars": [1 if thing == "price" else 4 for thing in BLAMED],
    }
)


@pytest.fixture(scope="module")
def report(plain, subject_encoder):
    return plain.themes(FRAME.text, by=FRAME.brand, dates=FRAME.day, ratings=FRAME.stars)


@pytest.fixture
def run(plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain.save("model")
    FRAME.to_csv("reviews.csv", index=False)
    return lambda *words: CliRunner().invoke(main, ["themes", "model", *words], catch_exceptions=False)


def counts(report):
    return {theme.name.lower(): (theme.positive, theme.negative) for theme in report.themes}


def test_each_opinion_has_its_own_subject_and_side(report):
    praised, blamed = (Counter(side) for side in zip(*PAIRS, strict=True))
    assert counts(report) == {thing: (praised[thing], blamed[thing]) for thing in blamed}
    assert report.themes[0].name == "Battery"
    for theme in report.themes:
        for row, start, end, label in theme.mentions:
            assert PAIRS[row][label == "negative"] == theme.name.lower() in TEXTS[row][start:end]
        assert len({quote.row for quote in theme.quotes["negative"]}) == 3
        assert all(
            each.before + each.text + each.after == TEXTS[each.row] for each in theme.quotes["negative"]
        )


def test_five_sentences_tell_what_was_planted(report):
    complaint, _, rating, group, change = report.summary
    assert f"about “Battery” ({BLAMED.count('battery') / 240:.0%} of reviews)" in complaint
    assert "“Price”" in rating and "1.0 on average, and the others 4.0" in rating
    assert group.startswith("Kivara gets more complaints about “Room”")
    assert change.startswith("Complaints about “Camera” have risen since June 2024, from 0%")


def test_a_users_themes_are_the_only_ones(plain, report):
    own = plain.themes(TEXTS, themes=["Rooms", "battery", "parking"])
    assert counts(own) == {
        "rooms": counts(report)["room"],
        "battery": counts(report)["battery"],
        "parking": (0, 0),
    }
    assert "parking" in own.to_html()


def test_a_users_theme_takes_its_synonyms(plain):
    own = plain.themes(["The salary is bad.", "The room is good."] * 5, themes=["pay"])
    assert counts(own) == {"pay": (0, 5)}


def test_themes_from_a_sample_count_every_review(plain, report, monkeypatch):
    monkeypatch.setattr(analysis, "SAMPLE_REVIEWS", 60)
    sampled = plain.themes(TEXTS)
    assert sampled.sampled == 60
    assert [theme.mentions for theme in sampled.themes] == [theme.mentions for theme in report.themes]


def test_unread_texts_keep_their_rows_and_are_counted(plain, report):
    found = plain.themes([None, "Очень плохой товар, не советую", *TEXTS]).to_dict()
    assert found["unread"] == {"empty": 1, "language": 1} and found["rows"] == 242
    assert found["themes"][0]["complaints"]["total"] == 240
    assert found["themes"][0]["mentions"][0]["row"] == report.themes[0].mentions[0].row + 2


@pytest.mark.parametrize("texts", [["Good."], ["Great!", "Bad."] * 9, ["The room is bad."], ["- 👍"]])
def test_too_little_gives_a_report_that_says_so(plain, texts):
    found = plain.themes(texts, by=["a"] * len(texts), dates=["2024-01-01"] * len(texts))
    assert found.themes == [] and "too few or too short" in found.to_html()
    assert len(found.to_frame(mentions=True)) == len(texts)


def test_one_subject_is_one_theme(plain):
    assert counts(plain.themes(["The room is bad.", "Honestly, the room is good!"] * 10)) == {
        "room": (10, 10)
    }


def test_bad_columns_are_named(plain):
    for given, message in [
        ({"X": ["", None]}, "no reviews with any text"),
        ({"X": TEXTS, "by": ["a"]}, "240 texts and 1 groups"),
        ({"X": ["Good."], "ratings": ["high"]}, "no rating is a number"),
    ]:
        with pytest.raises(InputError, match=message):
            plain.themes(**given)


def test_frames_have_a_row_for_each_theme_or_mention(report):
    assert report.to_frame().set_index("theme").loc["Price", "complaint_rating"] == 1
    mentions = report.to_frame(mentions=True)
    assert len(mentions) == 480 and mentions.opinion[1] == TEXTS[0].partition("but ")[2]
    assert "Battery" in report._repr_html_()


def test_the_command_writes_json_a_page_and_tables(run, report, tmp_path):
    outputs = ["-o", "a.html", "-o", "a.csv", "-o", "a.xlsx"]
    result = run("reviews.csv", "--by", "brand", "--date", "day", "--json", *outputs)
    assert json.loads(result.stdout) == report.to_dict()
    assert set(report.to_dict()["themes"][0]["mentions"][0]) == {"row", "start", "end", "label"}
    assert report.summary[0] in (tmp_path / "a.html").read_text("utf-8")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 480 and (rows[1]["review_number"], rows[1]["theme"].lower()) == ("1", BLAMED[0])
    assert pandas.read_excel("a.xlsx", engine="calamine").theme.tolist() == [row["theme"] for row in rows]


def test_files_of_different_layouts_are_groups(run):
    FRAME[FRAME.brand == "Kivara"].to_json("ours.jsonl", orient="records", lines=True)
    FRAME[FRAME.brand == "Zentro"][["text"]].rename(columns={"text": "review"}).to_csv("theirs.csv")
    assert "ours gets more complaints about “Room”" in run("ours.jsonl", "theirs.csv", "--by", "file").stdout


def test_the_command_refuses_before_it_works(run, tmp_path, monkeypatch):
    monkeypatch.delattr(analysis, "analyse")
    (tmp_path / "dated.csv").write_text("text,day\nThe room is bad.,03/04/2024\n")
    for words, message in [
        (["dated.csv", "--date", "day"], "--date-order dmy or mdy"),
        (["reviews.csv", "--by", "shop"], "no column 'shop' among 'text', 'brand'"),
        (["reviews.csv", "--rating", "brand"], "no rating is a number"),
        (["reviews.csv", "-o", "reviews.csv"], "overwrite the input"),
        (["reviews.csv", "-o", "a.pdf"], "End a.pdf in .html"),
        (["reviews.csv", "reviews.csv"], "named twice"),
    ]:
        result = run(*words)
        assert result.exit_code == 2 and message in result.stderr


def test_a_cluster_gives_the_same_report(run, monkeypatch):
    monkeypatch.setattr(analysis, "SAMPLE_REVIEWS", 100)
    monkeypatch.setattr(analysis, "_JOB_CHARACTERS", 2000)
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        shared = run("reviews.csv", "--json", "--cluster", cluster.scheduler_address)
        assert cluster.scheduler.get_events("antitone")
    assert json.loads(shared.stdout) == json.loads(run("reviews.csv", "--json").stdout)


def test_users_text_stays_text(plain, tmp_path):
    attack = "=1+<script>alert(1)</script>"
    texts = [f"{attack} {text}" for text in TEXTS[:40]]
    found = plain.themes(texts, by=[attack, "b"] * 20, themes=[attack, "battery"])
    assert "<script>" not in found.to_html() and "&lt;script&gt;" in found.to_html()
    found.save(tmp_path / "a.csv")
    assert not any(cell.startswith("=") for row in csv.reader((tmp_path / "a.csv").open()) for cell in row)


def test_the_page_fits_a_phone_and_leads_to_the_quotes(report, tmp_path):
    report.save(tmp_path / "report.html")
    with chromium() as browser, visiting(browser, (tmp_path / "report.html").as_uri()) as page:
        check_look(page)
        assert page.locator(".lead li").all_inner_texts() == report.summary
        assert page.locator("svg polyline").count() == 8
        page.get_by_role("link", name="Room").press("Enter")
        assert "room is" in page.locator(":target blockquote").first.inner_text()
