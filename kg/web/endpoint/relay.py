"""A request's body on its way to a worker, and the worker's answer on its way to the client."""

import asyncio
from collections.abc import Mapping
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from kg.web.endpoint.pool import Answer, Pool
from kg.web.limits import MEGABYTE, RefusalError

# Only a job that takes this long is worth a task that waits for its client to leave.
WATCH_AFTER = 0.25


async def read_body(request: Request, megabytes: float, option: str = "") -> bytes:
    limit, pieces, size = megabytes * MEGABYTE, [], 0
    declared = request.headers.get("content-length", "")
    try:
        if not declared.isdigit() or int(declared) <= limit:
            async for piece in request.stream():
                if (size := size + len(piece)) > limit:
                    break
                pieces.append(piece)
            else:
                return b"".join(pieces)
    except ClientDisconnect as error:
        raise RefusalError(400, "The request was cut off.") from error
    advice = f" Send less, or raise the limit with `kg serve {option}`." if option else ""
    raise RefusalError(413, f"The request is larger than {megabytes:g} MB.{advice}")


class Relay(Response):
    """Streams a job's answer. One that fails midway ends in a line that says so, and then in a
    broken connection, which every HTTP client reports."""

    def __init__(
        self,
        pool: Pool,
        job: dict[str, Any],
        body: bytes = b"",
        *,
        writes: bool = False,
        long: bool = False,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._run = pool.run(job, body, writes=writes, long=long)
        self._writes, self._added = writes, dict(headers or {})
        self._watcher: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False
        try:
            async with self._run as answer:
                loop = asyncio.get_running_loop()
                timer = loop.call_later(WATCH_AFTER, self._watch, answer, receive)
                try:
                    while not answer.finished:
                        piece = await answer.read()
                        if not started:
                            started = True
                            await send(self._start(answer, piece, scope["method"]))
                        more = not answer.finished
                        await send({"type": "http.response.body", "body": piece, "more_body": more})
                finally:
                    timer.cancel()
                    if self._watcher:
                        self._watcher.cancel()
        except RefusalError as refusal:
            if not started:
                raise
            notice = f'\n\n"\0ERROR: this result is cut off. {refusal}\n'.encode()
            last = send({"type": "http.response.body", "body": notice, "more_body": True})
            # A client that stopped reading must not keep its connection either.
            await asyncio.wait([task := asyncio.ensure_future(last)], timeout=5)
            task.cancel()

    def _start(self, answer: Answer, piece: bytes, method: str) -> dict[str, Any]:
        headers = answer.headers | self._added
        if answer.finished and answer.status != 204 and method != "HEAD":
            headers["content-length"] = str(len(piece))
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        return {"type": "http.response.start", "status": answer.status, "headers": encoded}

    def _watch(self, answer: Answer, receive: Receive) -> None:
        async def stop_with_client() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            if not answer.finished:
                answer.abandon()

        if not self._writes:
            self._watcher = asyncio.ensure_future(stop_with_client())
