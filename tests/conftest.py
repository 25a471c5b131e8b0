import os
import shutil

import pytest

# Only test_docs.py downloads a model. Other tests that need an encoder name a tiny one of their own.
os.environ["TAXOTOPIC_ENCODER"] = "none"
os.environ.pop("TAXOTOPIC_CACHE", None)

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not on PATH; on Debian: apt-get install chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS)
