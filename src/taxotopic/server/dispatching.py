"""Which thread tags a request's texts."""

import asyncio

from starlette.concurrency import run_in_threadpool

from taxotopic.checking.tagging import Tag, tags_of
from taxotopic.models.fitted import Fitted

_SHORT = 5000  # Characters.


class Dispatcher:
    """One short text takes little longer than handing it to a thread, so the event loop tags it.

    But an encoder runs without the GIL, and so with several requests at once, threads use more cores.
    """

    def __init__(self) -> None:
        self._waiting = 0

    async def tags(self, fitted: Fitted, texts: list[str], top: int | None, leaf: bool) -> list[list[Tag]]:
        self._waiting += 1
        try:
            await asyncio.sleep(0)  # Requests that have arrived get to count themselves.
            is_short = len(texts) == 1 and len(texts[0]) <= _SHORT
            if is_short and (fitted.encoder is None or self._waiting == 1):
                return tags_of(fitted, texts, top=top, leaf=leaf)
            return await run_in_threadpool(tags_of, fitted, texts, top=top, leaf=leaf)
        finally:
            self._waiting -= 1
