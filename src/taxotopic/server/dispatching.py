"""Which thread tags a request's texts."""

from starlette.concurrency import run_in_threadpool

from taxotopic.checking.tagging import Tag, tags_of
from taxotopic.models.fitted import Fitted

_SHORT = 5000  # Characters.


async def tagged(fitted: Fitted, texts: list[str], top: int | None, leaf: bool) -> list[list[Tag]]:
    """The event loop tags one short text itself. Threads would spend longer on taking turns at the GIL."""
    if len(texts) == 1 and len(texts[0]) <= _SHORT:
        return tags_of(fitted, texts, top=top, leaf=leaf)
    return await run_in_threadpool(tags_of, fitted, texts, top=top, leaf=leaf)
