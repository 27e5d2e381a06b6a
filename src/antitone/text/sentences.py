"""Cut a text into sentences, so that the work on a long review is linear in its length."""

import regex

from antitone.text.words import MARKUP_SPACE

_LONGEST = 400  # characters
_ABBREVIATION = r"\b(?:\p{L}|[Mm]rs?|[Mm]s|[Dd]r|[Ss]t|[Jj]r|vs|etc)\."
_BREAK = regex.compile(
    rf"""(?<=[.!?]["”’')]?)(?<!{_ABBREVIATION})\s+(?![\s.!?,;:)'])
    | (?<=\p{{Ll}}{{2}}[.!?])(?=\p{{Lu}}[\p{{Ll}}\s])       # a missing space
    | (?:\n|{MARKUP_SPACE})(?:\s|{MARKUP_SPACE})*""",
    regex.VERBOSE,
)
_PAUSES = regex.compile(r"(?r)[,;:]\s+"), regex.compile(r"(?r)\s+")  # searched from the end


def sentences(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text, each with the space after it. An overlong one is cut at a pause."""
    spans, start = [], 0
    for end in [*(match.end() for match in _BREAK.finditer(text)), len(text)]:
        while end - start > _LONGEST:
            pauses = (pause.search(text, start + _LONGEST // 4, start + _LONGEST) for pause in _PAUSES)
            cut = next((match.end() for match in pauses if match), start + _LONGEST)
            spans.append((start, cut))
            start = cut
        if end > start:
            spans.append((start, end))
            start = end
    return spans
