"""What every route does with a request: read it within bounds, and stop the work if its client goes."""

import asyncio
import json
from collections.abc import Awaitable
from typing import TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

Body = TypeVar("Body", bound=BaseModel)
Result = TypeVar("Result")


async def body_of(request: Request, most: int, remedy: str = "Send fewer texts at a time.") -> bytes:
    body, too_large = bytearray(), HTTPException(413, f"This is over the limit of {most:,} bytes. {remedy}")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    return bytes(body)


async def parsed(request: Request, most: int, shape: type[Body]) -> Body:
    try:
        return shape.model_validate(json.loads(await body_of(request, most)))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first["loc"] else "Not an object"
        raise HTTPException(422, f'{problem}. Send {{"texts": ["..."]}}.') from None
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f'The body is not JSON: {error}. Send {{"texts": ["..."]}}.') from None


async def while_wanted(request: Request, answer: Awaitable[Result]) -> Result:
    """Once the body has been read, the only message left to receive is that the client has gone."""
    work, gone = asyncio.ensure_future(answer), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise HTTPException(400, "The client has gone.")
        return work.result()
    finally:
        work.cancel()
        gone.cancel()
