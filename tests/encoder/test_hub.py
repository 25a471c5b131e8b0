import os
import shutil
import subprocess
import sys

import pytest

import taxotopic as tt
from taxotopic.text.encoder import choose_encoder
from taxotopic.text.encoder.hub import client


def default(language="en"):
    return choose_encoder(None, language, ["oven and flour"], quiet=True)


def test_the_default_is_fetched_once_and_again_if_the_copy_is_cut_short(hub, caplog):
    encoder = default()
    assert encoder.name == "test/english"
    hub.requests.clear()
    assert default() == choose_encoder("test/english", "fi", []) == encoder and not hub.requests
    (graph,) = hub.cache.glob("*/snapshots/*/onnx/*")
    graph.chmod(0o600)
    graph.write_bytes(graph.read_bytes()[:100])
    hub.fault = 503
    assert default() is None and "cached copy is damaged" in caplog.text
    hub.fault = None
    assert default() == encoder


def test_the_option_outranks_the_variable_and_none_asks_nothing(hub, folder, monkeypatch):
    monkeypatch.setenv("TAXOTOPIC_ENCODER", str(folder))
    assert default().name == "tiny" and choose_encoder("NoNe", "en", []) is None
    monkeypatch.setenv("TAXOTOPIC_ENCODER", "none")
    assert default() is None and choose_encoder(folder, "en", []).name == "tiny"
    monkeypatch.setenv("TAXOTOPIC_ENCODER", "./absent")
    with pytest.raises(tt.InputError, match="TAXOTOPIC_ENCODER"):
        default()
    assert not hub.requests


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(429, "HTTP 429"), (404, "HTTP 404"), (401, "HF_TOKEN"), ("drop", "broke off"), ("silence", "in time")],
)
def test_a_failed_download_gives_one_message_with_its_cause(hub, caplog, capfd, monkeypatch, fault, cause):
    hub.fault = fault
    if fault == "silence":
        monkeypatch.setattr("taxotopic.text.encoder.hub._ANSWER_SECONDS", 0.1)
    assert default() is None
    (message,) = caplog.messages
    assert cause in message and (fault == "drop" or len(hub.requests) <= 2)
    with pytest.raises(tt.InputError, match=cause):
        choose_encoder("test/named", "en", [], quiet=True)
    assert not capfd.readouterr().err


def test_a_default_with_another_checksum_is_refused(hub, caplog):
    hub.files["tokenizer.json"] += b" "
    assert default() is None and "checksum" in caplog.text


def test_a_cache_that_cannot_be_written_names_hf_home(hub, caplog):
    hub.cache.write_text("a file")
    assert default() is None and "HF_HOME" in caplog.text


def test_other_languages_get_the_multilingual_encoder(hub):
    assert default("fi") is None and len(hub.requests) == 1
    hub.files["onnx/model_quint8_avx2.onnx"] = hub.files["onnx/model_quantized.onnx"]
    assert "multilingual" in default("fi").name


def test_a_named_encoder_brings_its_weights_and_pooling(hub, tiny, tmp_path):
    split = tiny.write_tiny_encoder(tmp_path / "split", [["oven"], ["rain"]], separate_weights=True)
    hub.files = {f"onnx/{name}": (split / name).read_bytes() for name in ("model.onnx", "model.onnx_data")}
    hub.files["tokenizer.json"] = (split / "tokenizer.json").read_bytes()
    hub.files["1_Pooling/config.json"] = b'{"pooling_mode_cls_token": true}'
    encoder = choose_encoder("test/named", "en", [])
    assert encoder.files.pooling == "cls" and list(encoder.files.weights) == ["model.onnx_data"]
    hub.requests.clear()
    assert choose_encoder("test/named", "en", []) == encoder and not hub.requests


def test_what_another_program_cached_serves_offline(hub, monkeypatch):
    for name in hub.files:
        client().hf_hub_download("test/named", name)
    monkeypatch.setattr(client().constants, "HF_HUB_OFFLINE", True)
    assert choose_encoder("test/named", "en", []).dimensions == 16


def test_a_fetched_folder_is_the_same_encoder(hub, folder, tmp_path):
    tt.encoder(tmp_path / "carried")
    carried, expected = tt.encoder(tmp_path / "carried", language="EN"), default()
    shutil.rmtree(hub.cache)
    hub.requests.clear()
    assert choose_encoder(carried, "en", []) == expected
    with pytest.raises(tt.InputError, match="left as it is"):
        tt.encoder(folder)
    assert not hub.requests


def test_the_command_explains_a_socks_proxy_in_one_message(hub, tmp_path):
    script = "import sys; sys.modules.update(socksio=None); from taxotopic.cli import main; main()"
    kept = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    proxy = hub.address.replace("http", "socks5")
    done = subprocess.run(
        [sys.executable, "-c", script, "encoder", "-o", tmp_path / "out", "--quiet"],
        env={name: value for name, value in kept.items() if not name.startswith("HF_")}
        | {"HF_HOME": str(tmp_path / "home"), "HF_ENDPOINT": hub.address, "ALL_PROXY": proxy},
        capture_output=True,
        text=True,
    )
    (message,) = done.stderr.splitlines()
    assert done.returncode == 2 and "SOCKS" in message and not (tmp_path / "out").exists()
