"""The words of a title or a name that is written in LaTeX."""

import re

from pylatexenc.latex2text import LatexNodes2Text

from taxotopic.errors import InputError

_CONVERTER = LatexNodes2Text()
# The first argument of these commands is not printed.
_UNPRINTED = re.compile(r"\\(?:href|noopsort|textcolor|color|label|begin|end)\s*\{[^{}]*\}")
_MARKUP = re.compile(r"\\([a-zA-Z]{2,})|\\.|[%&$]", re.DOTALL)


def plain_text(latex: str) -> str:
    """Accents and symbols become characters. Other commands go, and their arguments stay."""
    if "\\" in latex:  # The converter is slow, and most values need only their braces removed.
        try:
            text = _CONVERTER.latex_to_text(_MARKUP.sub(_simplified, _UNPRINTED.sub("", latex)))
        except RecursionError:
            raise InputError(f"the braces in {latex[:40]!r} are nested too deeply. Remove some.") from None
    else:
        text = latex.replace("{", "").replace("}", "")
    return " ".join(text.replace("~", " ").split())


def _simplified(found: re.Match[str]) -> str:
    """The converter fails on some commands, drops the arguments of others, and cuts a line at a bare %."""
    markup, command = found[0], found[1]
    if command is None:
        return {"%": r"\%", "&": r"\&", "$": "{}"}.get(markup, markup)
    if command.endswith("TeX"):
        return f"{{{command}}}"
    symbol = getattr(_CONVERTER.latex_context.get_macro_spec(command), "simplify_repl", None)
    return markup if isinstance(symbol, str) and "%" not in symbol else "{}"
