"""The page on which to try a review or drop a file, and the routes that only it calls."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from antitone.pages import template
from antitone.server import files
from antitone.server.asking import body_of, parsed, while_wanted
from antitone.server.description import Texts
from antitone.server.service import SIZES, FlipOptions, Service
from antitone.text.edits import Edit, apply_edits

_SHORT = 300  # characters: a longer review gets one rewrite, which is folded away
_REWRITES = 3
_IN_WORD = re.compile(r"[\w'’]")


def response(name: str, **values: Any) -> Response:
    return HTMLResponse(template("antitone.server", name).render(values))


def router(service: Service) -> APIRouter:
    routes, most = APIRouter(), service.limits.body
    results: Any = template("antitone.server", "results.html").module

    async def review(request: Request) -> str:
        text, longest = "".join((await parsed(request, most, Texts)).texts), SIZES["explain"][1]
        if len(text) > longest:
            raise HTTPException(413, f"This text is over {longest:,} characters long. Try a part of it.")
        return text

    async def with_file(
        request: Request, queue: str, work: Callable[..., files.Made], upload: files.Upload
    ) -> Response:
        body = await body_of(request, most, "Split the file, or use the antitone command.")
        job = partial(files.make, work, service.model, upload, body)
        made = await while_wanted(request, service.run(queue, job, len(body)))
        return JSONResponse(made.for_page(getattr(results, queue)(made)))

    @routes.get("/")
    async def page() -> Response:
        return response("page.html", most_bytes=most, most_rows=SIZES["predict"][0])

    @routes.post("/page/explain")
    async def explain(request: Request) -> Response:
        [result] = await while_wanted(request, service.answer("explain", [await review(request)]))
        html = results.explanation(result, service.model.scale)
        return JSONResponse({"html": html, "has_opposite": result.tone in ("negative", "positive")})

    @routes.post("/page/flip")
    async def flip(request: Request) -> Response:
        short = len(text := await review(request)) <= _SHORT
        options = FlipOptions(_REWRITES if short else 1)
        [result] = await while_wanted(request, service.answer("flip", [text], options))
        return JSONResponse({"html": results.rewrites(result, short, changes)})

    @routes.post("/page/labels")
    async def labels(request: Request, upload: Annotated[files.Upload, Depends()]) -> Response:
        return await with_file(request, "labels", files.labelled, upload)

    @routes.post("/page/themes")
    async def themes(request: Request, upload: Annotated[files.Upload, Depends()]) -> Response:
        return await with_file(request, "themes", files.reported, upload)

    return routes


def changes(text: str, edits: Iterable[Edit]) -> list[tuple[str, str]]:
    """The old words and the new, where an edit may be to part of a word or to the space between two."""
    groups: list[tuple[int, int, list[Edit]]] = []
    for edit in sorted(edits):
        start, end, own = edit.start, edit.end, [edit]
        while start and _IN_WORD.match(text, start - 1):
            start -= 1
        while _IN_WORD.match(text, end):
            end += 1
        if groups and not text[groups[-1][1] : start].strip():
            start, before, earlier = groups.pop()
            end, own = max(end, before), [*earlier, edit]
        groups.append((start, end, own))
    return [
        (
            text[start:end].strip(),
            apply_edits(text[start:end], (each.shifted(-start) for each in own)).strip(),
        )
        for start, end, own in groups
    ]
