"""Answers kept on disk, so that an interrupted run resumes and a repeated one asks nothing."""

import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from taxotopic._runtime.storage import cache_folder, replacing
from taxotopic.errors import log


class Cache:
    def __init__(self, days: float) -> None:
        self.folder = cache_folder("web")
        self._seconds = days * 86_400
        self._is_writable = True

    def get(self, key: object, fetch: Callable[[], Any]) -> Any:
        """What `fetch` returned for this key lately, or else returns now. Both must fit in JSON."""
        path = self.folder / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.json"
        try:
            if time.time() - path.stat().st_mtime < self._seconds:
                return json.loads(path.read_bytes())
        except (OSError, ValueError):
            pass  # Absent or damaged, so it is fetched.
        value = fetch()
        if self._is_writable:
            self._keep(path, value)
        return value

    def _keep(self, path: Path, value: Any) -> None:
        try:
            # The pages of a private wiki are for this user's eyes only.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_text(json.dumps(value))
        except OSError as error:
            self._is_writable = False
            log.warning(f"Fetched pages cannot be kept ({error}). Set XDG_CACHE_HOME to a writable folder.")
