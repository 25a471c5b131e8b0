"""`Model` and `load`."""

from typing import TYPE_CHECKING

from taxotopic._runtime import storage
from taxotopic.api import counts, profiles, reports, reviewing, tagging, trends
from taxotopic.api.applying import handle_of
from taxotopic.models.saving import Handle, save
from taxotopic.taxonomies import Taxonomy

if TYPE_CHECKING:
    from taxotopic.api.lda import LDA


class Model:
    """What `fit` learns. Its methods are the functions of the same names, with the model filled in."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle

    classify = tagging.classify
    topics = profiles.topics
    review = reviewing.review
    count = counts.count
    track = trends.track
    documents = trends.documents
    report = reports.report
    chart = reports.chart

    @property
    def taxonomy(self) -> Taxonomy:
        return self.handle.saved.tree.taxonomy

    @property
    def language(self) -> str:
        return self.handle.saved.analyser.language

    @property
    def encoder(self) -> str | None:
        """The name of the encoder that the fit used, if any."""
        return self.handle.saved.encoder_name

    def save(self, folder: storage.PathLike) -> None:
        """Write the model as arrays and JSON. An earlier model in `folder` is replaced in one step."""
        save(self.handle.saved, folder)

    def __repr__(self) -> str:
        fitted = self.handle.saved
        how = (
            f"{fitted.features.width:,} words; method {fitted.method_name}; encoder {self.encoder or 'none'}"
        )
        return f"<Model: {self.taxonomy.summary()}; {how}>"

    def __reduce__(self) -> tuple[type, tuple[Handle]]:
        return Model, (Handle(self.handle.saved),)  # A copy must not depend on the folder.


def load(folder: storage.PathLike) -> "Model | LDA":
    """Open a model that `fit` or `lda` saved."""
    if storage.kind_of(folder) == "lda":
        from taxotopic.api.lda import LDA

        return LDA.load(folder)
    return Model(handle_of(folder))
