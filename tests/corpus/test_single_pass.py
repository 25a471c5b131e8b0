from pathlib import Path
from unittest.mock import patch

import taxotopic as tt
from taxotopic.api import corpora
from taxotopic.models.fitted import Fitted

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_run_reads_and_tags_each_document_once(tmp_path):
    with (
        patch.object(corpora, "read_documents", wraps=corpora.read_documents) as reads,
        patch.object(Fitted, "posteriors", autospec=True, side_effect=Fitted.posteriors) as taggings,
    ):
        tt.run(EXAMPLES / "topics.txt", EXAMPLES / "news.csv", tmp_path / "results")
    assert reads.call_count == 1
    assert [len(call.args[1]) for call in taggings.call_args_list] == [238]
    assert (tmp_path / "results" / "trends.csv").is_file()
