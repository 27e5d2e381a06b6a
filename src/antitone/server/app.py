"""The routes of the API."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response

from antitone.explain.explanations import Explanation
from antitone.model.model import Prediction
from antitone.rewriting.rewrites import Flip
from antitone.server import description, page
from antitone.server.asking import parsed, while_wanted
from antitone.server.description import FlipTexts, Health, Texts, route
from antitone.server.service import FlipOptions, Service


def create_app(service: Service) -> FastAPI:
    # FastAPI's own /docs fetches its viewer from the web.
    app = FastAPI(title="antitone", version=version("antitone"), docs_url=None, redoc_url=None)
    most = service.limits.body

    async def answer(
        request: Request, action: str, texts: list[str], options: FlipOptions | None = None
    ) -> Response:
        rows: Sequence[Any] = await while_wanted(request, service.answer(action, texts, options))
        body = {"results": rows, "unread": sum(row.unread is not None for row in rows)}
        return Response(json.dumps(body, default=vars), media_type="application/json")

    @app.post("/predict", **route("predict", Texts, Prediction, service.limits))
    async def predict(request: Request) -> Response:
        """Gives each text its label and probabilities."""
        return await answer(request, "predict", (await parsed(request, most, Texts)).texts)

    @app.post("/explain", **route("explain", Texts, Explanation, service.limits))
    async def explain(request: Request) -> Response:
        """Gives each text its label, a score for each word, and the phrases that decided."""
        return await answer(request, "explain", (await parsed(request, most, Texts)).texts)

    @app.post("/flip", **route("flip", FlipTexts, Flip, service.limits))
    async def flip(request: Request) -> Response:
        """Rewrites each text to the opposite sentiment."""
        body = await parsed(request, most, FlipTexts)
        options = FlipOptions(body.n, None if body.to is None else str(body.to), tuple(body.protect))
        return await answer(request, "flip", body.texts, options)

    @app.get("/health")
    async def health() -> Health:
        """Tells that the server is ready. A request that comes while the model loads waits until it is."""
        return Health(status="ok", ready=True, labels=list(service.model.scale.names))

    @app.get("/docs", include_in_schema=False)
    async def docs(request: Request) -> Response:
        return page.response("docs.html", api=app.openapi(), address=request.base_url)

    app.include_router(page.router(service), include_in_schema=False)
    bare = app.openapi
    app.openapi = cache(lambda: description.with_meanings(bare()))  # type: ignore[method-assign]
    return app
