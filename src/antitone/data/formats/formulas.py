"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that reading undoes."""

import re

# After +, - or @, a cell counts if it has a call, a cell's address or an operator, so that -5, +44 20 7946
# and @name stay as they are. Leading apostrophes count too, which makes the escape reversible.
_CODE = r"\w\(|\b[a-z]{1,3}\d|\w[!:][\w']|[\d)]\s*[+/]\s*[\d(]|[|&*^<>={\[]|\$[a-z]|[a-z]\$"
_FORMULA = re.compile(rf"'*\s*(?:=|[+@-].*?(?:{_CODE}))", re.DOTALL | re.IGNORECASE)


def escape(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
