"""The routes that the review page calls. They are its own, and may change with it."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query

from taxotopic.checking import browsing, progress
from taxotopic.checking.desk import Desk
from taxotopic.checking.finding import described

Purpose = Literal["teaching", "measuring"]
# A bound also makes the validator refuse half a surrogate pair, which no file could hold.
Text = Annotated[str, Body(embed=True, max_length=10_000)]
MaybeText = Annotated[str | None, Body(embed=True, max_length=100_000)]
Number = Annotated[int, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]
Offset = Annotated[int, Query(ge=0, lt=1 << 31)]
Json = dict[str, Any]

_MOST_FOUND = 12


def routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/page", include_in_schema=False)
    for add in (_queues, _topics, _refits):
        add(router, desk)
    return router


def _queues(router: APIRouter, desk: Desk) -> None:
    @router.get("/queues/{purpose}")
    def queue(purpose: Purpose, id: str | None = None) -> Json:
        with desk:
            return desk.queue(purpose, id)

    @router.post("/queues/{purpose}/answer")
    def answer(
        purpose: Purpose, id: Text, topics: Annotated[list[str] | None, Body()] = None, seen: MaybeText = None
    ) -> Json:
        with desk:
            return {"saved": desk.answer(purpose, id, topics, seen)} | desk.queue(purpose)

    @router.post("/queues/{purpose}/undo")
    def undo(purpose: Purpose, id: Text, seen: MaybeText = None, earlier: MaybeText = None) -> Json:
        with desk:
            desk.undo(purpose, id, earlier, seen)
            return desk.queue(purpose, id)

    @router.post("/queues/{purpose}/unskip")
    def unskip(purpose: Purpose) -> Json:
        with desk:
            desk.answers[purpose].forget_skipped()
            return desk.queue(purpose)

    @router.get("/figures")
    def figures() -> Json:
        return progress.figures(desk)


def _topics(router: APIRouter, desk: Desk) -> None:
    @router.get("/find")
    def find(query: Annotated[str, Query(max_length=1000)]) -> list[dict[str, str]]:
        with desk:
            found = desk.draft.lookups.finder.find(query, _MOST_FOUND)
            return [described(topic, desk.draft.taxonomy) for topic in found]

    @router.get("/branch")
    def branch(parent: str | None = None, offset: Offset = 0) -> Json:
        with desk:
            return browsing.branch(desk, parent, offset)

    @router.get("/topic")
    def profile(topic: str) -> Json:
        with desk:
            return browsing.profile(desk, topic)

    @router.get("/documents")
    def documents(topic: str | None = None, surest: bool = True, offset: Offset = 0) -> Json:
        with desk:
            return browsing.documents(desk, topic, surest, offset)

    @router.get("/themes")
    def themes() -> list[Any]:
        return desk.versions.current.survey.themes

    @router.post("/add-words")
    def add_words(topic: Text, words: Text, is_excluded: Flag) -> Json:
        with desk:
            desk.draft.add_words(topic, words, is_excluded)
            return browsing.profile(desk, topic)

    @router.post("/remove-word")
    def remove_word(topic: Text, word: Text) -> Json:
        with desk:
            desk.draft.remove_word(topic, word)
            return browsing.profile(desk, topic)

    @router.post("/add-topic")
    def add_topic(title: Text, words: Text = "", parent: MaybeText = None) -> Json:
        with desk:
            return browsing.profile(desk, desk.add_topic(title, parent, words))

    @router.post("/remove-topic")
    def remove_topic(topic: Text) -> None:
        with desk:
            desk.remove_topic(topic)


def _refits(router: APIRouter, desk: Desk) -> None:
    @router.get("/refit")
    def status() -> Json:
        with desk:
            return progress.refit_status(desk)

    @router.post("/refit/start")
    def start() -> None:
        with desk:
            desk.refit()

    @router.post("/refit/cancel")
    def cancel() -> None:
        desk.versions.cancel()

    @router.post("/refit/decide")
    def decide(number: Number, keep: Flag) -> None:
        with desk:
            desk.versions.decide(number, keep)

    @router.post("/refit/back")
    def go_back(number: Number) -> None:
        with desk:
            desk.versions.go_back(number)
