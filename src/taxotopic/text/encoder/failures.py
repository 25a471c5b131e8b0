"""Why a download failed, in the user's terms."""

import errno
from collections.abc import Iterator
from types import ModuleType

_CARRY = "run `taxotopic encoder -o DIR` on a machine with a network and give that folder as --encoder"


def status_of(error: BaseException) -> int | None:
    """The HTTP status behind `error`, which the client may have wrapped in a vaguer one."""
    statuses = (getattr(getattr(cause, "response", None), "status_code", None) for cause in _causes(error))
    return next(filter(None, statuses), None)


def explain(error: BaseException, constants: ModuleType) -> str:
    """The cause and the remedy. `constants` are the settings of the hub's client."""
    causes, status = list(_causes(error)), status_of(error)
    kinds = " ".join(type(cause).__name__ for cause in causes)
    detail = next((str(cause).splitlines()[0].rstrip(".") for cause in causes[::-1] if str(cause)), kinds)
    if constants.HF_HUB_OFFLINE:
        return f"HF_HUB_OFFLINE forbids the download. Unset it, or {_CARRY}."
    for cause in causes:
        # The network's faults are OSErrors too, but name no file.
        if isinstance(cause, OSError) and (cause.filename or cause.errno in (errno.ENOSPC, errno.EDQUOT)):
            return (
                f"The cache {constants.HF_HUB_CACHE} cannot be written ({cause.strerror}). "
                "Set HF_HOME to a folder that can."
            )
    if status == 429:
        return "The hub is limiting requests (HTTP 429). Try again in a few minutes, or set HF_TOKEN."
    if status in (401, 403):
        return (
            f"The hub has no such model, or refuses access to it (HTTP {status}). "
            "Check the name, and HF_TOKEN if the model is private."
        )
    if status:
        return f"{constants.ENDPOINT} answered HTTP {status}. Try again later, or {_CARRY}."
    if "socksio" in str(error):
        return "A SOCKS proxy is set, which needs one more package. Run `pip install socksio`, or unset it."
    if "Proxy" in kinds or "proxy" in detail.lower():
        return f"The proxy cannot be used ({detail}). Check HTTPS_PROXY and ALL_PROXY, or {_CARRY}."
    if "Timeout" in kinds:
        return f"{constants.ENDPOINT} did not answer in time. Check the network, or {_CARRY}."
    if "RemoteProtocolError" in kinds or "ReadError" in kinds:
        return f"The download broke off ({detail}). Try again, or {_CARRY}."
    return f"Nothing could be fetched from {constants.ENDPOINT} ({detail}). Check the network, or {_CARRY}."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
