"""The server's pages, in Chromium."""

import csv
import html
import threading

import pytest
import uvicorn

from antitone.server import service
from antitone.server.app import create_app
from antitone.server.page import changes
from antitone.server.serving import bind, for_this_machine
from antitone.text.edits import Edit
from browsing import check_look, chromium, visiting
from toy import opinionated


@pytest.fixture(scope="module")
def site(plain):
    app = create_app(service.Service(plain.model_, None, service.Limits(200_000, 256), print))
    server = uvicorn.Server(uvicorn.Config(for_this_machine(app), log_level="warning", lifespan="off"))
    with chromium() as browser, bind("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        yield browser, address
        server.should_exit = True
        thread.join()


@pytest.fixture
def page(site):
    with visiting(*site, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield page


def analyse(page, text):
    page.get_by_label("Type or paste a review").fill(text)
    page.keyboard.press("Control+Enter")


def test_a_typed_review_gets_its_label_words_and_a_clean_rewrite_to_copy(page, plain, monkeypatch):
    text, gate, flip = "The meal is good. </textarea><img src=x> 😀", threading.Event(), service.flip
    monkeypatch.setattr(service, "flip", lambda *arguments: gate.wait(20) and flip(*arguments))
    analyse(page, text)
    assert page.locator("#prediction h2").inner_text() == "It reads as positive"
    assert page.locator("#rewrites .working").is_visible()
    gate.set()
    assert page.locator("#words .text").text_content() == text and not page.locator("img").count()
    assert "The meal is good" in page.locator("#words .text u").all_inner_texts()
    assert page.evaluate("[document.activeElement.id, document.activeElement.selectionStart]") == [
        "text",
        len(text) + 1,
    ]
    colours = page.locator("#prediction .bar").evaluate_all(
        "bars => bars.map(it => getComputedStyle(it).backgroundColor)"
    )
    assert colours == ["rgb(187, 77, 0)", "rgb(27, 102, 201)"]  # orange, then blue
    page.get_by_role("button", name="Copy").first.press("Enter")
    page.get_by_role("button", name="Copied").wait_for()
    assert (
        page.evaluate("navigator.clipboard.readText()")
        == plain.flip([text], 3, infill=None)[0].rewrites[0].text
    )
    assert "good" in page.locator(".changes del").first.inner_text() and not page.locator(".working").count()
    check_look(page)


def test_a_result_is_shown_only_under_its_own_text(page):
    for text, label in (("The meal is good.", "positive"), ("The room is awful.", "negative")):
        analyse(page, text)
        page.locator(f"#prediction .chip.{label}").wait_for()
    page.keyboard.type(" Or not")
    assert not page.locator("#prediction").is_visible()
    page.go_back()
    page.locator("#prediction .chip.positive").wait_for()
    assert (
        page.locator("#text").input_value()
        == page.locator("#words .text").inner_text()
        == "The meal is good."
    )
    page.go_back()
    page.locator("#prediction").wait_for(state="detached")
    assert page.locator("#text").input_value() == ""


def test_the_box_grows_a_long_review_is_printed_once_and_a_longer_one_refused(page):
    height = page.locator("#text").bounding_box()["height"]
    analyse(page, "We came on Tuesday.\n" + "We sat down.\n" * 25 + "The meal is good.")
    page.locator(".rewrite").wait_for()
    assert page.locator("#text").bounding_box()["height"] > 2 * height
    assert page.locator("#answer").inner_text().count("Tuesday") == 1
    analyse(page, "a" * 100_001)
    assert "Try a part of it" in page.locator("#explanation .alert").inner_text()


DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([content], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_dropped_file_comes_back_labelled_and_with_its_themes(page, plain, subject_encoder):
    texts = opinionated(240)[0]
    labels = plain.predict(texts)
    page.evaluate(DROP, ["big.csv", "text\n" + "a" * 200_000])
    assert "over 0.2 MB" in page.locator("#labels .alert").inner_text()
    page.evaluate(DROP, ["shop.csv", "left,right\n" + "".join(f'"{text}","{text}"\n' for text in texts)])
    page.get_by_text("the box “Reviews”").wait_for()
    page.get_by_label("Reviews", exact=True).fill("right")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Download the labelled file").press("Enter")
    assert download.value.suggested_filename == "shop-labelled.csv"
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["left"], row["predicted_label"]) for row in rows] == list(zip(texts, labels, strict=True))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the themes report").click()
    assert download.value.suggested_filename == "shop-themes.html"
    complaint = plain.themes(texts).summary[0]
    assert complaint in page.locator("#themes").inner_text()
    assert complaint in html.unescape(download.value.path().read_text("utf-8"))
    check_look(page)


def test_the_api_page_gives_fields_limits_and_errors_with_no_network(page):
    page.get_by_role("link", name="API").click()
    flip = page.locator("#flip").inner_text()
    assert "leave alone" in flip and "1,000 texts, 100,000 characters in all, and 200,000 bytes" in flip
    assert page.locator("#errors dt").all_inner_texts() == ["400", "403", "413", "422", "503"]
    links = page.locator("a[href^='#']").evaluate_all("links => links.map(it => it.hash)")
    assert "#Phrase" in links and all(page.locator(link).count() == 1 for link in set(links))
    check_look(page)


@pytest.mark.parametrize(
    ("text", "edits", "shown"),
    [
        ("It was cold.", [(7, 11, "delicious")], [("cold", "delicious")]),
        ("It isn't hot", [(5, 8, "")], [("isn't", "is")]),
        ("It is hot", [(6, 6, "not ")], [("hot", "not hot")]),
        ("Not good at all", [(0, 5, "G")], [("Not good", "Good")]),
        (
            "a bad day, a sad end",
            [(0, 1, "an"), (2, 5, "ace"), (13, 16, "fun")],
            [("a bad", "an ace"), ("sad", "fun")],
        ),
    ],
)
def test_changes_are_shown_as_whole_words(text, edits, shown):
    assert changes(text, [Edit(*each) for each in edits]) == shown
