from dataclasses import replace

import taxotopic as tt
from taxotopic.tagging.features import student
from taxotopic.tagging.learning import preparing


def test_a_vast_job_tags_on_fewer_axes(write, share, encoder, monkeypatch, tmp_path):
    monkeypatch.setattr(preparing, "LIMITS", replace(preparing.LIMITS, uncompressed_pairs=0))
    monkeypatch.setattr(student, "_KEPT_AXES", 8)
    floods, operas = write("flood", name="news"), write("opera", name="news")  # None has its title.
    tt.fit(["Flood", "Opera"], floods + operas, encoder=encoder, output=tmp_path / "model")
    model = tt.load(tmp_path / "model")
    assert model.handle.fitted.method.embedder.meaning_size == 8
    assert share(model, floods, "Flood", leaf=True) > 0.9 and share(model, operas, "Opera", leaf=True) > 0.9
