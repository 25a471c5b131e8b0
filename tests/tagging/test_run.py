"""`run`, and scoring what the commands write."""

import sys
from importlib.metadata import version

import polars as pl
import pytest

import taxotopic as tt

RUN = "run topics.txt news.csv --every week -o out"


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.endswith(".taxotopic"))


def test_run_writes_what_the_separate_commands_write(command, folder):
    assert command(RUN).status == 0
    assert names_in(folder / "out") == ["labels.csv", "model", "report.html", "trends.csv"]
    assert command("fit topics.txt news.csv -o model").status == 0
    for model in ("model", "out/model"):
        assert command(f"classify {model} news.csv").out == (folder / "out/labels.csv").read_text()
        assert command(f"track {model} news.csv").out == (folder / "out/trends.csv").read_text()


def test_a_dash_as_output_is_standard_output(command):
    command(RUN)
    for line in ("classify out/model news.csv", "events out/trends.csv"):
        assert command(f"{line} -o -").out == command(line).out != ""


def test_quiet_prints_nothing(command):
    done = command(f"{RUN} --quiet")
    assert (done.status, done.out, done.notes) == (0, "", [])


def test_without_dates_there_are_no_trends_not_even_an_earlier_runs(command, folder, news):
    command(RUN)
    news.drop("date").head(100).write_csv("undated.csv")
    assert command("run topics.txt undated.csv -o out").status == 0
    assert names_in(folder / "out") == ["labels.csv", "model", "report.html"]
    assert len(pl.read_csv("out/labels.csv")) == 100


def test_a_rerun_replaces_every_result(command, contents):
    command("run topics.txt next-week.csv -o out")
    assert command(RUN).status == 0
    command(RUN.replace("-o out", "-o fresh"))
    assert contents("out") == contents("fresh")


def test_the_users_files_in_the_folder_are_kept(command, folder, contents):
    before = contents(folder)
    for _ in range(2):
        assert command("run topics.txt news.csv -o .").status == 0
    assert before.items() < contents(folder).items()


@pytest.mark.parametrize("name", ["labels.csv", "trends.csv", "report.html", "model/notes.txt"])
def test_a_users_file_with_a_results_name_is_never_replaced(command, folder, contents, name):
    (folder / "out" / name).parent.mkdir(parents=True)
    (folder / "out" / name).write_text("mine\n")
    done = command(RUN)
    assert done.status == 2 and "left as it is" in done.notes[0]
    assert contents("out") == {name: b"mine\n"}


def test_corrected_results_are_moved_aside(command, folder, news):
    command(RUN)
    for name in ("labels.csv", "trends.csv"):
        with (folder / "out" / name).open("a") as file:
            file.write("checked\n")
    (folder / "out/report.html").chmod(0o600)
    news.drop("date").write_csv("undated.csv")
    done = command("run topics.txt undated.csv -o out")
    assert done.status == 0 and sum("moved aside" in note for note in done.notes) == 2
    for name in ("labels.edited-1.csv", "trends.edited-1.csv"):
        assert (folder / "out" / name).read_text().endswith("checked\n")
    assert (folder / "out/report.html").stat().st_mode & 0o777 == 0o600


def test_results_below_the_documents_are_not_read(command, folder, contents):
    (folder / "data").mkdir()
    (folder / "news.csv").rename(folder / "data/news.csv")
    command("run topics.txt data -o data/results")
    first, done = contents("data"), command("run topics.txt data -o data/results")
    assert done.status == 0 and contents("data") == first
    assert "data/news.csv: text from 'text', id from 'id', date from 'date'." in done.notes


def test_evaluate_scores_what_classify_wrote(command, write):
    subjects = ["Football", "Tennis", "Flood"]
    texts = [text for subject in subjects for text in write(subject.lower())]
    # Most of the football texts are mislabelled.
    gold = pl.DataFrame({"text": texts, "topic": ["Football"] * 25 + ["Tennis"] * 175 + ["Flood"] * 100})
    gold.write_csv("gold.csv")
    tt.fit(["Sport > Football", "Sport > Tennis", "Flood"], texts, output="model")
    command("classify model gold.csv --leaf -o labels.csv")
    right = (pl.read_csv("labels.csv")["title"] == gold["topic"]).mean()
    measures = pl.read_csv(command("evaluate labels labels.csv gold.csv").out.encode())
    scores = dict(measures.filter(average="micro").select("measure", "f1").rows())
    assert right == pytest.approx(0.75, abs=0.05)
    assert scores["flat"] == pytest.approx(right, abs=1e-3) and scores["hierarchical"] > right


def test_evaluate_scores_what_track_wrote(command, news):
    command(RUN)
    weeks = news.group_by(period=pl.col("date").str.to_date().dt.truncate("1w"))
    gold = weeks.agg(topic=pl.lit("Floods"), popularity=pl.col("text").str.contains("(?i)flood").sum())
    gold.write_csv("gold.csv")
    gold.with_columns(topic=pl.lit("Airlines")).write_csv("wrong.csv")
    near, far = (
        pl.read_csv(command(f"evaluate trends out/trends.csv {name}.csv").out.encode())["value"]
        for name in ("gold", "wrong")
    )
    assert near[0] < far[0] / 2


def test_the_folder_of_a_run_stands_for_its_model_and_its_trends(command):
    command(RUN)
    for line, inner in (
        ("classify {} news.csv", "model"),
        ("topics {}", "model"),
        ("taxonomy {}", "model"),
        ("events {}", "trends.csv"),
    ):
        done = command(line.format("out"))
        assert (done.status, done.out) == (0, command(line.format(f"out/{inner}")).out)


def test_a_list_of_tables_is_read_as_their_rows(model, news):
    parts = [news.head(100).to_pandas(), news.slice(100)]
    assert model.classify(parts).equals(model.classify(news))
    assert model.track(parts).equals(model.track(news))
    with pytest.raises(tt.InputError, match="Table 2"):
        model.classify([news, "a text"])


def test_a_mistyped_option_is_refused_beside_a_corpus(model, news):
    with pytest.raises(TypeError, match="'leef'"):
        model.classify(tt.Corpus.read(news), leef=True)


def test_a_terminal_gets_the_largest_of_many_topics(command, folder, monkeypatch):
    absent = "".join(f"\nzq{number}x" for number in range(150))
    (folder / "topics.txt").write_text((folder / "topics.txt").read_text() + absent)
    command("fit topics.txt news.csv -o model")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = command("topics model").out
    assert "Tennis" in shown and "zq7x" not in shown and "12 largest of 162 topics" in shown


def test_the_version_is_the_installed_one(command):
    assert command("--version").out == f"taxotopic {version('taxotopic')}\n"


def test_trends_that_a_spreadsheet_saved_again_give_the_same_events(model, news, tmp_path):
    trends, path = model.track(news), tmp_path / "trends.csv"
    trends.write_csv(path, separator=";", decimal_comma=True, date_format="%d/%m/%Y")
    assert len(tt.events(trends)) and tt.events(path).equals(tt.events(trends))
    assert tt.chart(path).to_dict()["datasets"] == tt.chart(trends).to_dict()["datasets"]
    model.track(news, every="month").write_csv(path, date_format="%d/%m/%Y")
    with pytest.raises(tt.InputError, match=r"trends\.csv.*--date-format"):
        tt.events(path)
    assert tt.events(path, date_format="%d/%m/%Y").columns == tt.events(trends).columns
