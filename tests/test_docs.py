"""Every relative link in the README and the docs leads to a file, and to a heading if it names one."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MARKDOWN = MarkdownIt().enable("table")


def anchors(page: Path) -> set[str]:
    """As GitHub makes them: lower case, no punctuation, hyphens for spaces, and a number on a repeat."""
    tokens, found = MARKDOWN.parse(page.read_text("utf-8")), []
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[at + 1].children)
            found.append(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if (n := found[:at].count(name)) else name for at, name in enumerate(found)}


def broken_links(page: Path) -> list[str]:
    parts = [part for token in MARKDOWN.parse(page.read_text("utf-8")) for part in token.children or []]
    links = [part.attrs[name] for part in parts for name in ("href", "src") if name in part.attrs]
    return [link for link in links if not resolves(link, page)]


def resolves(link: str, page: Path) -> bool:
    url = urlsplit(link)
    if url.scheme:
        return True
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `flip` command's flags\n\n```sh\n# comment [a](in-code.md)\n```\n\n"
        "[a](page.md#the-flip-commands-flags) [b](gone.md) ![c](gone.png) [d](#comment)\n"
    )
    assert broken_links(page) == ["gone.md", "gone.png", "#comment"]
