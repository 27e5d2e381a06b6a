from antitone.pages import framed, template
from browsing import check_look, chromium, visiting

PAGE = """
{% extends "base.html" %}
{% import "parts.html" as parts %}
{% block title %}{{ text }}{% endblock %}
{% block content %}
<div class="tiles">{{ parts.tile(text, 12345 | number, 0.5 | percent) }}</div>
<blockquote>{{ text }}</blockquote>{{ parts.chip(text, "negative") }}{{ parts.bar(0.5) }}
<details><summary>More</summary><p>Folded</p></details>
{% endblock %}
{% block script %}document.body.dataset.ran = 1 < 2 && "yes"{% endblock %}
"""


def test_a_page_runs_its_own_script_and_keeps_text_as_text(tmp_path):
    text = f'</title><img src=x> "{"w" * 200}"'
    html = template("antitone", "base.html").environment.from_string(PAGE).render(text=text)
    (path := tmp_path / "page.html").write_text(html, encoding="utf-8")
    with chromium() as browser, visiting(browser, path.as_uri()) as page:
        assert page.locator("body").get_attribute("data-ran") == "yes"
        assert page.locator("h1, h3, blockquote, .chip").all_inner_texts() == [text] * 4
        assert page.locator(".tile p").all_inner_texts() == ["12,345", "50%"]
        check_look(page)
        assert not page.get_by_text("Folded").is_visible()
        page.emulate_media(media="print")
        assert page.locator("details").inner_text().split() == ["More", "Folded"]
        page.goto(path.as_uri())
        page.set_content(framed(html))
        assert page.frame_locator("iframe").locator("body[data-ran] h1").inner_text() == text
