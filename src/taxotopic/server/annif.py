"""Annif's REST API, version 1, with the served model as its one project."""

from collections.abc import Callable
from importlib.metadata import version
from itertools import chain
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from taxotopic.checking.tagging import Tag
from taxotopic.models.fitted import Fitted
from taxotopic.server.dispatching import tagged
from taxotopic.server.problems import refuse_in_query
from taxotopic.taxonomies import Taxonomy
from taxotopic.taxonomies.readers.languages import best_tag, is_in

MOST_TAGS = 100
_FORM = "application/x-www-form-urlencoded"
_MOST_FIELDS = 1000


class Options(BaseModel):
    limit: int = Field(10, ge=0)
    threshold: float = Field(0, ge=0, le=1)
    language: str | None = Field(None, description="Of the labels.", max_length=35)


class Suggest(Options):
    text: str


class Document(BaseModel):
    text: str
    document_id: str | None = Field(None, max_length=10_000)


class Batch(BaseModel):
    documents: list[Document] = Field(max_length=32)


async def _form(request: Request) -> Suggest:
    """FastAPI's own forms take an empty text for a missing one, and refuse one of over a megabyte."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _FORM:
        raise HTTPException(415, f"Send the text as a form, with the header Content-Type: {_FORM}.")
    refuse_in_query(request, Suggest)
    try:
        body = (await request.body()).decode()
        fields = parse_qsl(body, keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS)
        return Suggest.model_validate(dict(fields))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    except ValueError:
        raise HTTPException(400, f"The form is not in UTF-8, or has over {_MOST_FIELDS:,} fields.") from None


def routes(name: str, model: Callable[[], Fitted]) -> APIRouter:
    """`name` is the project's id, and `model` gives the one that serves now."""
    router = APIRouter(prefix="/v1", tags=["Annif"])

    async def known(project_id: str) -> None:
        if project_id != name:
            raise HTTPException(404, f"There is no project {project_id[:80]!r}. The only one is {name!r}.")

    async def subjects(texts: list[str], options: Options) -> list[list[dict[str, Any]]]:
        _check_language(fitted := model(), options.language)
        found = await tagged(fitted, texts, min(max(options.limit, 1), MOST_TAGS), False)
        ranked = (sorted(tags, key=lambda tag: -tag["score"])[: options.limit] for tags in found)
        kept = ([tag for tag in tags if tag["score"] >= options.threshold] for tags in ranked)
        return [[_subject(tag, fitted.tree.taxonomy, options.language) for tag in tags] for tags in kept]

    in_project = [Depends(known)]

    @router.get("/")
    def info() -> dict[str, str]:
        return {"title": "taxotopic, with Annif's REST API", "version": version("taxotopic")}

    @router.get("/vocabs")
    def vocabularies() -> dict[str, Any]:
        return {"vocabs": [project()["vocab"]]}

    @router.get("/projects")
    def projects() -> dict[str, Any]:
        return {"projects": [project()]}

    @router.get("/projects/{project_id}", dependencies=in_project)
    def project() -> dict[str, Any]:
        fitted = model()
        size = len(fitted.tree)
        return {
            "project_id": name,
            "name": name,
            "language": fitted.analyser.language,
            "backend": {"backend_id": "taxotopic"},
            "vocab": {"vocab_id": name, "languages": _languages(fitted), "size": size, "loaded": True},
            "vocab_language": fitted.analyser.language,
            "is_trained": True,
            "modification_time": None,
        }

    form = {"requestBody": {"required": True, "content": {_FORM: {"schema": Suggest.model_json_schema()}}}}

    @router.post("/projects/{project_id}/suggest", dependencies=in_project, openapi_extra=form)
    async def suggest(asked: Annotated[Suggest, Depends(_form)]) -> dict[str, Any]:
        return {"results": (await subjects([asked.text], asked))[0]}

    @router.post("/projects/{project_id}/suggest-batch", dependencies=in_project)
    async def suggest_batch(batch: Batch, options: Annotated[Options, Query()]) -> list[dict[str, Any]]:
        found = await subjects([document.text for document in batch.documents], options)
        pairs = zip(batch.documents, found, strict=True)
        return [{"results": results, "document_id": document.document_id} for document, results in pairs]

    @router.post("/projects/{project_id}/learn", dependencies=in_project, status_code=403)
    def learn() -> None:
        raise HTTPException(
            403, "This project does not learn from requests. Use its page, or fit --examples."
        )

    return router


def _languages(fitted: Fitted) -> list[str]:
    return sorted({fitted.analyser.language}.union(*fitted.tree.taxonomy.labels))


def _check_language(fitted: Fitted, language: str | None) -> None:
    offered = chain([fitted.analyser.language], chain.from_iterable(fitted.tree.taxonomy.labels))
    if language and not any(is_in(tag, language) for tag in offered):
        known = ", ".join(_languages(fitted))
        raise HTTPException(400, f"The topics have no labels in {language!r}. Choose from {known}.")


def _subject(tag: Tag, taxonomy: Taxonomy, language: str | None) -> dict[str, Any]:
    """A topic with no label in the language keeps its title."""
    topic = taxonomy.find(tag["topic"])
    labels = {"": tag["title"]} | (taxonomy.labels[topic] if language else {})
    label, notation = labels[best_tag(labels, language)], taxonomy.notations[topic] or None
    return {"uri": tag["topic"], "label": label, "notation": notation, "score": tag["score"]}
