"""Open a page's template. Whatever it is given is escaped.

A feature keeps its own templates in its `templates` folder. Each page extends `base.html` of
`antitone/templates`, which also holds the one style sheet and the shared macros.
"""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Template


@cache
def template(package: str, name: str) -> "Template":
    from jinja2 import ChoiceLoader, Environment, PackageLoader

    loader = ChoiceLoader([PackageLoader(package), PackageLoader("antitone")])
    options = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    options.filters |= {"percent": percent, "number": "{:,}".format, "sha256": _digest}
    return options.get_template(name)


def percent(share: float | None, digits: int = 0) -> str:
    return "n/a" if share is None else f"{share:.{digits}%}"


def framed(page: str) -> str:
    """A whole page for a notebook, in a frame, so that neither changes the other's styles."""
    style = "width:100%;height:50em;border:0"
    return f'<iframe sandbox="allow-scripts" title="Report" srcdoc="{escape(page)}" style="{style}"></iframe>'


def _digest(script: str) -> str:
    return b64encode(sha256(script.encode()).digest()).decode()
