"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that reading undoes."""

import re

# After +, - or @, only a function call or a link to another program counts, so that -5, +44 20 7946
# and @name stay as they are. Leading apostrophes count too, which makes the escape reversible.
_FORMULA = re.compile(r"'*\s*(?:=|[+@-].*?(?:\w\(|\|(?:\s*'|[^\s|]{1,255}!)))", re.DOTALL)


def escape(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
