"""How often a service may be asked, and whom its operators can contact."""

import os
import re
import time
from collections import deque

import httpx

from taxotopic.errors import log
from taxotopic.sources.settings import WebSettings

SET_CONTACT = "Wikimedia asks programs for a contact: set TAXOTOPIC_CONTACT to your e-mail address."
_WIKIMEDIA = re.compile(
    r"(.+\.)?(wik(ipedia|imedia|tionary|ibooks|inews|iquote|isource|iversity|ivoyage|idata)|mediawiki)\.org"
)


class Pace:
    """Keeps requests `pause` seconds apart and, if `rate` is given, to that many in any minute."""

    def __init__(self, pause: float, rate: int | None = None) -> None:
        self._pause, self._rate = pause, rate
        self._recent: deque[float] = deque(maxlen=rate or 1)

    def wait(self) -> None:
        if self._recent:
            earliest = self._recent[-1] + self._pause
            if len(self._recent) == self._rate:
                earliest = max(earliest, self._recent[0] + 60)
            time.sleep(max(0.0, earliest - time.monotonic()))
        self._recent.append(time.monotonic())


def contact() -> str:
    return " ".join(os.environ.get("TAXOTOPIC_CONTACT", "").split())


def pace_for(kind: str, address: httpx.URL, topics: int, settings: WebSettings) -> Pace:
    """Wikimedia's limits hold for all of its wikis, however the user names one."""
    if kind == "searxng":
        return Pace(settings.searxng_pause_seconds)
    if kind != "wikipedia" and not _WIKIMEDIA.fullmatch(address.host):
        return Pace(0)
    if re.search("@|://|User:", contact()):  # An e-mail address, a web page or a wiki's user.
        return Pace(settings.wikipedia_pause_seconds, settings.wikimedia_rate)
    rate = settings.wikimedia_rate_without_contact
    log.warning(
        f"{SET_CONTACT} Without one it allows {rate} requests a minute instead of {settings.wikimedia_rate}, "
        f"and each of the {topics:,} topics takes about two."
    )
    return Pace(settings.wikipedia_pause_seconds, rate)
