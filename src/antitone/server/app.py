"""The routes."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from importlib.metadata import version
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import parse_qs

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect

from antitone.explain.explanations import Explanation
from antitone.model.model import Prediction
from antitone.model.reading import WHY_UNREAD
from antitone.pages import template
from antitone.rewriting.rewrites import Flip
from antitone.server.service import FlipOptions, Service

Row = TypeVar("Row")
Body = TypeVar("Body", bound="Texts")
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'"
}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The body is not JSON."},
    413: {"description": "The body is too large."},
    422: {"description": "A field is missing or wrong."},
    503: {"description": "The queue is full, or the server is stopping. Try again."},
}


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    texts: Annotated[list[str], Field(fail_fast=True, examples=[["The battery died in a week."]])]


class FlipTexts(Texts):
    n: Annotated[int, Field(description="The most rewrites of each text.")] = 1
    to: Annotated[str | int | None, Field(description="The label to reach.", examples=[None])] = None
    protect: Annotated[
        list[str], Field(fail_fast=True, max_length=1000, description="Terms to leave alone.")
    ] = []


class Results(BaseModel, Generic[Row]):
    results: list[Row]
    unread: Annotated[int, Field(description="How many texts have no label. Each one's `unread` says why.")]


def create_app(service: Service) -> FastAPI:
    app = FastAPI(title="antitone", version=version("antitone"), redoc_url=None)

    async def body_of(request: Request) -> bytearray:
        most, body = service.limits.body, bytearray()
        too_large = HTTPException(413, f"The body is over {most:,} bytes. Send fewer texts at a time.")
        if int(request.headers.get("content-length", 0)) > most:
            raise too_large
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise too_large
        except ClientDisconnect:
            raise HTTPException(400, "The body was cut short.") from None
        return body

    async def parsed(request: Request, shape: type[Body]) -> Body:
        try:
            return shape.model_validate(json.loads(await body_of(request)))
        except ValidationError as error:
            first = error.errors()[0]
            problem = (
                f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first["loc"] else "Not an object"
            )
            raise HTTPException(422, f'{problem}. Send {{"texts": ["..."]}}.') from None
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f'The body is not JSON: {error}. Send {{"texts": ["..."]}}.') from None

    async def answer(
        request: Request, action: str, texts: list[str], options: FlipOptions | None = None
    ) -> Sequence[Any]:
        """Once the body has been read, the only message left to receive is that the client has gone."""
        work = asyncio.ensure_future(service.answer(action, texts, options))
        gone = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise HTTPException(400, "The client has gone.")
            return work.result()
        finally:
            work.cancel()
            gone.cancel()

    def described(shape: type[Texts], result: Any) -> dict[str, Any]:
        """The routes read their own bodies, to bound them, so the API's description is told their shapes."""
        content = {"application/json": {"schema": shape.model_json_schema()}}
        return {
            "openapi_extra": {"requestBody": {"required": True, "content": content}},
            "responses": {200: {"model": result}, **_REFUSALS},
        }

    @app.post("/predict", **described(Texts, Results[Prediction]))
    async def predict(request: Request) -> Response:
        """Each text's label and probabilities."""
        return _results(await answer(request, "predict", (await parsed(request, Texts)).texts))

    @app.post("/explain", **described(Texts, Results[Explanation]))
    async def explain(request: Request) -> Response:
        """As /predict, with a score for each word. Offsets count Unicode code points."""
        return _results(await answer(request, "explain", (await parsed(request, Texts)).texts))

    @app.post("/flip", **described(FlipTexts, Results[Flip]))
    async def flip(request: Request) -> Response:
        """Each text, rewritten to the opposite sentiment."""
        body = await parsed(request, FlipTexts)
        options = FlipOptions(body.n, None if body.to is None else str(body.to), tuple(body.protect))
        return _results(await answer(request, "flip", body.texts, options))

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """The server answers only once its model is ready."""
        return {"status": "ok", "ready": True, "labels": service.model.scale.names}

    def part(name: str, **values: Any) -> str:
        return template("antitone.server", "page.html").render(part=name, **values)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(part("form", text=""), headers=_PAGE_HEADERS)

    @app.post("/", include_in_schema=False)
    async def tried(request: Request) -> Response:
        fields = parse_qs((await body_of(request)).decode(errors="replace"))
        text = fields.get("text", [""])[0].replace("\r\n", "\n")

        async def parts() -> AsyncIterator[str]:
            """The prediction shows while the rewrites are still being sought."""
            yield part("form", text=text)
            try:
                [explanation] = await answer(request, "explain", [text])
                if explanation.unread:
                    yield part("refusal", reason=WHY_UNREAD[explanation.unread])
                    return
                yield part("explanation", result=explanation)
                yield part("rewrites", result=(await answer(request, "flip", [text], FlipOptions(3)))[0])
            except HTTPException as error:
                yield part("refusal", reason=error.detail)

        return StreamingResponse(parts(), headers=_PAGE_HEADERS, media_type="text/html")

    return app


def _results(rows: Sequence[Any]) -> Response:
    body = {"results": rows, "unread": sum(row.unread is not None for row in rows)}
    return Response(json.dumps(body, default=vars), media_type="application/json")
