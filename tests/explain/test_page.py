from click.testing import CliRunner

from antitone.cli.commands.explain import explain
from browsing import check_look, chromium, visiting

ROWS = """review_id,user_id,text
a1,u-secret,The meal is good.
a2,u-secret,"The café is awful, awful, awful. <img src=x>"
a3,u-secret,
a4,u-secret,The room is here.
a5,u-secret,The phone is poor.
a6,u-secret,The film is superb and great.
"""


def test_the_page_sums_up_sorts_filters_and_searches(plain, tmp_path):
    plain.save(tmp_path / "model")
    (data := tmp_path / "reviews.csv").write_text(ROWS, encoding="utf-8")
    path = tmp_path / "page.html"
    assert CliRunner().invoke(explain, [str(tmp_path / "model"), str(data), "-o", str(path)]).exit_code == 0
    assert "u-secret" not in path.read_text("utf-8")
    texts = [line.split(",", 2)[2].strip('"') for line in ROWS.splitlines()[1:]]
    read = {f"Row {at + 2} · a{at + 1}": each for at, each in enumerate(plain.explain(texts)) if each.label}
    negative = [row for row, each in read.items() if each.label == "negative"]

    with chromium() as browser, visiting(browser, path.as_uri()) as page:
        shown = page.locator("#reviews .row:visible").all_inner_texts
        assert page.locator(".text").all_text_contents() == texts and not page.locator("img").count()
        assert f"{len(negative)} texts" in page.locator(".tile").first.inner_text()
        assert "1 of 6 texts got no label" in page.get_by_label("Summary").inner_text()
        assert "struck" not in page.locator(".legend").inner_text()
        for order, key in {
            "Strongest": lambda row: -abs(read[row].score),
            "Most negative": lambda row: read[row].score,
            "Least sure": lambda row: read[row].confidence,
        }.items():
            page.get_by_label("Sort by").select_option(label=order)
            assert shown() == [*sorted(read, key=key), "Row 4 · a3"]
        page.get_by_label("Sort by").select_option(label="File order")
        page.get_by_label("Show").select_option("negative")
        assert shown() == negative
        for query, found in (("CAFE awful", "Row 3 · a2"), ("a5", "Row 6 · a5"), ("row 6", "Row 6 · a5")):
            page.get_by_label("Search").fill(query)
            assert shown() == [found] and page.get_by_role("status").inner_text() == "Showing 1 of 6 texts."
        page.locator(".positive blockquote a").first.press("Enter")
        assert page.locator("#reviews > :target .chip").inner_text() == "positive" and len(shown()) == 6
        check_look(page)


def test_the_legend_names_struck_words_only_where_there_are_some(selective):
    assert "<del>struck</del>" in selective.explain(["I think the meal is awful"]).to_html()
