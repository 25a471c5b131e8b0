"""The application: `/classify`, the page's files, and the other routes put together."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field

from taxotopic.checking.desk import Desk
from taxotopic.checking.tagging import explained
from taxotopic.models.fitted import Fitted
from taxotopic.server import annif, reviewing
from taxotopic.server.dispatching import tagged
from taxotopic.server.problems import explain_faults, refuse_in_query

MOST_TEXTS = 1000
_ASSETS = Path(__file__).with_name("assets")
# Stated here, since Python's own table follows the system's, and a browser runs no script of another type.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# FastAPI would hand requests, and the input of those that fail, to any OpenTelemetry in the process.
_NO_TELEMETRY: Any = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    texts: list[str] = Field(max_length=MOST_TEXTS)
    top: int | None = Field(None, ge=1, le=annif.MOST_TAGS, description="The most tags for a text.")
    leaf: bool = Field(False, description="Always give the best leaf.")


class Tag(BaseModel):
    id: str = Field(description="The text's number, from 1.")
    rank: int
    topic: str
    title: str
    path: str
    score: float
    evidence: str | None


class Results(BaseModel):
    results: list[list[Tag]] = Field(description="A list for each text, which is empty if it has no tag.")


def application(name: str, model: Callable[[], Fitted], desk: Desk | None) -> FastAPI:
    # FastAPI's pages of documentation load their scripts from other hosts.
    app = FastAPI(
        title="taxotopic",
        version=version("taxotopic"),
        docs_url=None,
        redoc_url=None,
        telemetry=_NO_TELEMETRY,
    )
    explain_faults(app)
    files = {path.name: path for path in _ASSETS.iterdir() if path.suffix in _TYPES}

    @app.post("/classify", response_model=Results)
    async def classify(asked: Texts, request: Request) -> Response:
        refuse_in_query(request, Texts)
        results = await tagged(model(), asked.texts, asked.top, asked.leaf)
        return JSONResponse({"results": results})

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return asset("index.html")

    @app.get("/assets/{file}", include_in_schema=False)
    def asset(file: str) -> Response:
        if file not in files:
            raise HTTPException(404)
        return Response(files[file].read_bytes(), media_type=_TYPES[files[file].suffix])

    @app.get("/page/about", include_in_schema=False)
    def about() -> dict[str, Any]:
        fitted = model()
        review = desk and {"documents": len(desk.shelf), "folder": str(desk.folder)}
        size, language = len(fitted.tree), fitted.analyser.language
        return {"name": name, "topics": size, "multi": fitted.multi, "language": language, "review": review}

    @app.post("/page/explain", include_in_schema=False)
    def explain(text: Annotated[str, Body(embed=True)]) -> dict[str, Any]:
        return explained(model(), text)

    app.include_router(annif.routes(name, model))
    if desk is not None:
        app.include_router(reviewing.routes(desk))
    return app
