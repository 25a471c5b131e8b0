import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from taxotopic import InputError
from taxotopic._runtime.workers import Workers
from taxotopic.text.encoder import VectorCache, choose_cache, choose_encoder
from taxotopic.text.encoder.network import Network

ONE = Workers(1)
TEXTS = ["oven flour", "opera rain aria", "flood", "oven flour"]


@pytest.fixture
def encoder(folder):
    return choose_encoder(folder, "en", [])


@pytest.fixture
def runs(encoder, monkeypatch):
    """The inputs that have reached the network."""
    inputs, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda network, ids: inputs.append(ids) or run(network, ids))
    return inputs


@pytest.mark.parametrize("on_disk", [False, True])
def test_each_text_is_encoded_once_for_each_encoder_and_limit(tiny, encoder, runs, tmp_path, on_disk):
    cache = choose_cache(tmp_path / "cache") if on_disk else VectorCache.in_memory()
    first = encoder.embed(TEXTS[:2], ONE, cache)
    again = encoder.embed(TEXTS, ONE, pickle.loads(pickle.dumps(cache)) if on_disk else cache)
    assert len(runs) == 3 and np.array_equal(first, again[:2])
    other = choose_encoder(tiny.write_tiny_encoder(tmp_path / "other", [["flood"], ["oven"]]), "en", [])
    for used, tokens in ((encoder, 128), (encoder, 3), (other, 128)):
        assert np.array_equal(used.embed(TEXTS, ONE, cache, tokens), used.embed(TEXTS, ONE, None, tokens))


def test_a_cache_is_private_and_off_by_default(encoder, tmp_path, monkeypatch):
    assert choose_cache(None) is None
    monkeypatch.setenv("TAXOTOPIC_CACHE", str(tmp_path / "cache"))
    encoder.embed(TEXTS, ONE, choose_cache(None))
    (file,) = (tmp_path / "cache").iterdir()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert b"oven" not in file.read_bytes()
    with pytest.raises(InputError, match="cannot be written"):
        choose_cache(file / "below")


@pytest.mark.parametrize("damage", ["vector", "header", "end"])
def test_a_damaged_cache_changes_nothing_and_mends_itself(encoder, runs, tmp_path, damage):
    cache = choose_cache(tmp_path / "cache")
    expected = encoder.embed(TEXTS, ONE, cache)
    (file,) = (tmp_path / "cache").iterdir()
    whole = file.read_bytes()
    damaged = {
        "vector": whole.replace(expected[0].tobytes(), expected[1].tobytes()),
        "header": b"rubbish" + whole[7:],
        "end": whole[: len(whole) // 2],
    }
    file.write_bytes(damaged[damage])
    assert np.array_equal(encoder.embed(TEXTS, ONE, cache), expected)
    runs.clear()
    assert np.array_equal(encoder.embed(TEXTS, ONE, cache), expected) and not runs


def test_writers_share_a_cache(encoder, runs, tmp_path, caplog):
    jobs = [[f"oven {job} {number}" for number in range(50)] for job in range(6)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda texts: encoder.embed(texts, ONE, choose_cache(tmp_path / "cache")), jobs))
    encoder.embed([text for texts in jobs for text in texts], ONE, choose_cache(tmp_path / "cache"))
    assert len(runs) == 300 and not caplog.text
