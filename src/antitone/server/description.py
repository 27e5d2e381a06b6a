"""What the API takes, gives and refuses. `/openapi.json` says it to programs, and `/docs` to people."""

from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from antitone.rewriting.flipping import MAX_REWRITES
from antitone.server.service import SIZES, Limits

Row = TypeVar("Row")
_MOST_PROTECTED = 1000
_SPAN = {
    "start": "Where it starts in the text. Offsets count Unicode code points, from 0.",
    "end": "Where it ends: the first code point after it.",
}
_PREDICTION = {
    "text": "The text that was sent.",
    "label": "The model's label, or null if it cannot read the text.",
    "probabilities": "The probability of each label, most negative first. Null if there is no label.",
    "side": "Only for an rcda model: which side decided, `original` or `antonymous`.",
    "antonymous_text": "Only for an rcda model: what the antonymous side read.",
    "unread": "Why there is no label: `empty` or `language`. Otherwise null.",
    "foreign": "Whether an English model labelled a text in another language, which it only half reads.",
}
# The fields of the library's own results, which are plain data classes.
_MEANINGS = {
    "Prediction": _PREDICTION,
    "Explanation": _PREDICTION
    | {
        "words": "Every word, in order. A word-sentiment model adds `forward`, `backward` and `weight`.",
        "phrases": "The phrases that say most, in the text's order.",
        "score": "The strength of the whole text's sentiment, in log-odds. Below 0 is negative.",
        "tone": "The label's side of its scale: `negative`, `neutral` or `positive`.",
    },
    "ScoredWord": _SPAN
    | {
        "score": "Its sentiment, in log-odds. Below 0 is negative.",
        "kept": "False if a selector model deleted it.",
        "decisive": "Whether it is among the words that pull hardest towards the label.",
    },
    "Phrase": _SPAN
    | {
        "score": "What the model makes of the phrase alone, in log-odds. Below 0 is negative.",
        "decisive": "Whether it is among the three or fewer that pull hardest towards the label.",
    },
    "Flip": _PREDICTION
    | {
        "rewrites": "The best first. If none reaches the label sought, at most the nearest miss.",
        "foreign": "Whether the text is not English, and so has no rewrite.",
    },
    "Rewrite": {
        "text": "The rewritten text.",
        "label": "The model's label for it.",
        "flipped": "Whether that is the label sought, and no sentence is left unreversed.",
        "unreversed": "The number of sentences on the old side for which there is no good rewrite.",
        "probability": "The probability of the label sought.",
        "edits": "The changes to the text that was sent, in order.",
    },
    "Edit": _SPAN | {"new": "What takes the place of that span. It is empty for a deletion."},
}


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    texts: Annotated[
        list[str], Field(fail_fast=True, description="The texts.", examples=[["The battery died in a week."]])
    ]


class FlipTexts(Texts):
    n: Annotated[int, Field(description=f"The most rewrites of each text, from 1 to {MAX_REWRITES}.")] = 1
    to: Annotated[
        str | int | None,
        Field(description="The label to reach. Without it, any label of the other side.", examples=[None]),
    ] = None
    protect: Annotated[
        list[str],
        Field(
            fail_fast=True,
            max_length=_MOST_PROTECTED,
            description=f"Words or phrases to leave alone, {_MOST_PROTECTED:,} at most.",
        ),
    ] = []


class Results(BaseModel, Generic[Row]):
    results: Annotated[list[Row], Field(description="One for each text, in order.")]
    unread: Annotated[int, Field(description="How many texts have no label. Each one's `unread` says why.")]


class Health(BaseModel):
    status: Annotated[str, Field(description="Always `ok`.")]
    ready: Annotated[bool, Field(description="Always true.")]
    labels: Annotated[list[str], Field(description="The model's labels, most negative first.")]


class Refusal(BaseModel):
    detail: Annotated[str, Field(description="The cause, and what to do about it.")]


def route(action: str, shape: type[Texts], row: Any, limits: Limits) -> dict[str, Any]:
    """The routes read their own bodies, to bound them, so the description must be told their shapes."""
    refusals = {
        400: "The body is not JSON.",
        403: "The server is local, but the request's `Host` or `Origin` is not. This blocks other websites.",
        413: "The request is over its route's limits. Send fewer texts at a time.",
        422: "A field is missing, unknown or wrong.",
        503: f"{limits.queue:,} requests already wait for the route, or the server is short of memory or is "
        "stopping. Try again, after the seconds in `Retry-After` if it is there.",
    }
    content = {"application/json": {"schema": shape.model_json_schema()}}
    texts, characters = SIZES[action]
    return {
        "openapi_extra": {
            "requestBody": {"required": True, "content": content},
            "x-limits": {"texts": texts, "characters": characters, "bytes": limits.body},
        },
        "responses": {
            200: {"model": Results[row]},
            **{status: {"model": Refusal, "description": cause} for status, cause in refusals.items()},
        },
    }


def with_meanings(api: dict[str, Any]) -> dict[str, Any]:
    for name, meanings in _MEANINGS.items():
        for field, schema in api["components"]["schemas"][name]["properties"].items():
            schema["description"] = meanings.get(field, "")
    return api
