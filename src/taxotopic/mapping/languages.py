"""The languages of two taxonomies, and an encoder that can compare them."""

from collections import Counter
from collections.abc import Sequence

from taxotopic._runtime.storage import PathLike
from taxotopic.errors import InputError
from taxotopic.taxonomies import Taxonomy
from taxotopic.text.detection import languages_of
from taxotopic.text.encoder import Encoder, choose_encoder
from taxotopic.text.encoder.defaults import ENGLISH
from taxotopic.text.encoder.legibility import why_illegible
from taxotopic.text.languages import known_languages

_TITLES_A_TEXT = 10  # One title is too short to show its language.
_MOST_TEXTS = 100
_LEAST_BYTES = 40
_SHARED_TITLES = 0.5  # With more than this in common, two taxonomies compare in whatever language they seem.


def language_of(taxonomy: Taxonomy) -> str | None:
    """None unless most of its titles clearly show one."""
    titles = sorted({title.lower() for title in taxonomy.titles})
    if len("".join(titles).encode()) < _LEAST_BYTES:
        return None
    count = len(titles) // _TITLES_A_TEXT + 1
    found = languages_of([", ".join(titles[first::count]) for first in range(min(count, _MOST_TEXTS))])
    ((code, votes),) = Counter(found).most_common(1)
    return code if votes > len(found) / 2 and code in known_languages() else None


def encoder_for(
    taxonomies: Sequence[Taxonomy], languages: Sequence[str], name: PathLike | None, quiet: bool
) -> Encoder | None:
    """Refuses taxonomies in two languages, unless there is an encoder that reads both."""
    titles = [sorted({title.capitalize() for title in taxonomy.titles}) for taxonomy in taxonomies]
    language = next((code for code in languages if code != "en"), "en")
    encoder = choose_encoder(name, language, sorted(titles[0] + titles[1]), quiet=quiet)
    shared = len(set(titles[0]).intersection(titles[1])) / min(map(len, titles))
    if languages[0] == languages[1] or shared > _SHARED_TITLES:
        return encoder
    if encoder is None:
        cause = "without an encoder only shared words can be compared"
    elif encoder.name == ENGLISH.name or any(why_illegible(encoder.tokenizer, own) for own in titles):
        cause = f"the encoder {encoder.name} does not know both"
    else:
        return encoder
    raise InputError(
        f"The source seems to be in the language {languages[0]!r} and the target in {languages[1]!r}, and "
        f"{cause}. Give a multilingual --encoder, or translate the titles of one. "
        "If they are in one language, name it with --language."
    )
