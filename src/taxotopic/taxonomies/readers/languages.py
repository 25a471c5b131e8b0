"""Choosing among a topic's labels in several languages."""

from collections.abc import Collection

from taxotopic.errors import log

# Other tags under which vocabularies file a language. IPTC uses the country's code for the first two.
_ALSO = {"da": ("dk",), "sv": ("se",), "nb": ("no",), "no": ("nb",)}


def best_tag(tags: Collection[str], language: str | None) -> str:
    """The tag in `language`, in any region; else the empty tag, English, or the first by the alphabet."""
    wanted = (language or "en").lower().replace("_", "-")
    return min(
        tags,
        key=lambda tag: (tag.lower() != wanted, not is_in(tag, wanted), tag != "", not is_in(tag, "en"), tag),
    )


def is_in(tag: str, language: str) -> bool:
    base = language.lower().replace("_", "-").partition("-")[0]
    return tag.lower().partition("-")[0] in (base, *_ALSO.get(base, ()))


def warn_of_others(chosen: Collection[str], language: str | None) -> None:
    """`chosen` has the tag of each topic's title."""
    language = language or "en"
    if others := [tag for tag in chosen if tag and not is_in(tag, language)]:
        log.warning(
            f"{len(others):,} of {len(chosen):,} topics have no title in the language {language!r}, and keep "
            f"one in {', '.join(sorted(set(others)))}. --language chooses the language."
        )
