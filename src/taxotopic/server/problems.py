"""Every refusal as a problem document (RFC 9457), which is also how Annif words its own."""

import errno
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from taxotopic.checking.versions import Conflict
from taxotopic.errors import TaxotopicError, printable
from taxotopic.io.columns import encodable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_MOST_FAULTS = 3


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    detail = encodable(printable(detail))
    content = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JSONResponse(content, status, headers, "application/problem+json")


def explain_faults(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, dict(error.headers or {}))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        """FastAPI's own answer would repeat the whole input."""
        if isinstance(error.body, bytes):
            return problem(415, "Send the body as JSON, with the header Content-Type: application/json.")
        causes = [
            f"The body is not JSON: {fault['ctx']['error']}, at character {fault['loc'][-1]}."
            if fault["type"] == "json_invalid"
            else f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}."
            for fault in error.errors()[:_MOST_FAULTS]
        ]
        return problem(400, " ".join(causes))

    @app.exception_handler(TaxotopicError)
    async def unusable(_: Request, error: TaxotopicError) -> JSONResponse:
        return problem(409 if isinstance(error, Conflict) else 400, str(error))

    @app.exception_handler(OSError)
    async def unsaved(_: Request, error: OSError) -> JSONResponse:
        remedy = "Make room on the disk" if error.errno in _NO_ROOM else "Check the work folder"
        return problem(507, f"Not saved: {error.strerror}. Earlier work is safe. {remedy}, then try again.")


def refuse_in_query(request: Request, body: type[BaseModel]) -> None:
    """An option of the body would be ignored there, and the answer would look right."""
    if misplaced := [name for name in request.query_params if name in body.model_fields]:
        raise HTTPException(400, f"Send {misplaced[0]} in the request's body, not in its query string.")
