"""A fault in the input gives one message and exit status 2, and harms no earlier result."""

import json
import re
import shutil
import subprocess
import sys

import pytest

import taxotopic as tt

CHOICES = re.compile(r"[\w.]+: text from |Language: ")  # What a command says that it has guessed.
FILES = {
    "columns.csv": "id,amount,price\n1,2,3\n",
    "twice.csv": "id,text\na7,floods\na7,tennis\n",
    "wordless.csv": "id,text\n1,the of\n2,?!\n3,\n",
    "undated.csv": "id,text\n1,floods\n",
    "ambiguous.csv": "date,text\n01/02/2025,floods\n03/04/2025,tennis\n",
    "cycle.csv": "id,parent,title\na,b,Floods\nb,a,Tennis\n",
    "orphan.csv": "id,parent,title\na,ghost,Floods\n",
    "misspelt.csv": "text,topic\nriver rain,Floods\nlate goal,Futball\n",
    "unlabelled.csv": "text,topic\nriver rain,\n",
    "wordless-examples.csv": "text,topic\n?!,Floods\n",
}
FITTING = {
    "absent.txt news.csv": ["absent.txt"],
    "topics.txt absent.csv": ["absent.csv"],
    "topics.txt news.csv --text body": ["news.csv", "body"],
    "topics.txt columns.csv": ["columns.csv", "--text"],
    "topics.txt twice.csv": ["twice.csv", "a7"],
    "topics.txt wordless.csv": ["word"],
    "cycle.csv news.csv": ["cycle.csv", "Floods"],
    "orphan.csv news.csv": ["orphan.csv", "ghost"],
    "topics.txt news.csv --examples misspelt.csv": ["misspelt.csv", "row 2", "Futball", "Football"],
    "topics.txt news.csv --examples unlabelled.csv": ["unlabelled.csv", "topic"],
    "topics.txt news.csv --examples wordless-examples.csv": ["wordless-examples.csv", "word"],
    "topics.txt news.csv --examples news.csv": ["news.csv", "topic"],
    "topics.txt news.csv --reference absent.csv": ["absent.csv"],
    "topics.txt news.csv --language xx": ["xx", "de"],
    "topics.txt news.csv --seed -1": ["seed"],
}
FAULTS = {
    **{f"fit {line} -o out/model": words for line, words in FITTING.items()},
    **{f"run {line} -o out": words for line, words in FITTING.items()},
    "fit topics.txt -o out/model": ["nothing to learn from"],
    "fit topics.txt news.csv --method best -o out/model": ["best", "thesis"],
    "fit topics.txt news.csv -o out": ["out", "left as it is"],
    "run topics.txt news.csv -o news.csv": ["news.csv", "left as it is"],
    "run topics.txt news.csv -o out/model": ["left as it is"],
    "run topics.txt ambiguous.csv -o out": ["ambiguous.csv", "--date-format"],
    "classify absent news.csv -o out/labels.csv": ["absent"],
    "classify . news.csv -o out/labels.csv": ["not a saved model"],
    "classify out/model twice.csv -o out/labels.csv": ["twice.csv", "a7"],
    "classify out/model news.csv --top 0 -o out/labels.csv": ["top"],
    "classify out/model news.csv -o news.csv": ["news.csv", "left as it is"],
    "topics out/model Tenis": ["Tenis", "Tennis"],
    "track out/model undated.csv -o out/trends.csv": ["--date"],
    "track out/model ambiguous.csv -o out/trends.csv": ["ambiguous.csv", "--date-format"],
    "track out/model news.csv --every decade -o out/trends.csv": ["decade", "month"],
    "track out/model news.csv --window 0 -o out/trends.csv": ["window"],
    "events news.csv": ["news.csv", "popularity"],
    "documents out/model news.csv --topic Floods --period March": ["March", "YYYY-MM-DD"],
    "documents out/model news.csv --topic Floods --period 2020-01-01": ["No document"],
}


@pytest.fixture(scope="module")
def earlier_run(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    tt.run(examples / "topics.txt", examples / "news.csv", folder)
    return folder


@pytest.fixture
def refuses(command, folder, earlier_run, contents):
    shutil.copytree(earlier_run, folder / "out")
    for name, content in FILES.items():
        (folder / name).write_text(content)

    def check(line, *words):
        before, done = contents(folder), command(line)
        notes = [note for note in done.notes if not CHOICES.match(note)]
        assert (done.status, done.out, len(notes)) == (2, "", 1), done
        assert notes[0].startswith("Error: ") and all(word in notes[0] for word in words), done
        assert contents(folder) == before

    return check


@pytest.mark.parametrize("line", FAULTS)
def test_a_fault_is_named_and_earlier_output_is_untouched(refuses, line):
    refuses(line, *FAULTS[line])


@pytest.mark.parametrize("damage", ["flip", "cut", "remove"])
def test_damage_to_any_file_of_a_model_is_refused(refuses, folder, damage):
    for path in sorted((folder / "out/model").rglob("[!.]*.*")):
        whole = path.read_bytes()
        path.write_bytes(whole[:-2] + bytes([whole[-2] ^ 1]) + whole[-1:] if damage == "flip" else whole[:-9])
        if damage == "remove":
            path.unlink()
        with pytest.raises(tt.InputError, match=r"damaged|not a saved model"):
            tt.load("out/model")
        path.write_bytes(whole)
    next((folder / "out/model").rglob("*.npy")).write_bytes(b"")
    refuses("classify out/model news.csv -o out/labels.csv", "out/model", "damaged")


def test_a_model_from_a_newer_version_is_refused(refuses, folder):
    manifest = folder / "out/model/taxotopic.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    refuses("classify out/model news.csv", "newer", "Upgrade")


def test_a_missing_empty_or_damaged_encoder_folder_is_named(refuses, folder):
    line = "fit topics.txt news.csv --encoder ./encoder -o out/model"
    refuses(line, "./encoder", "not a folder")
    (folder / "encoder").mkdir()
    refuses(line, "./encoder", "no model.onnx")
    for name in ("model.onnx", "tokenizer.json"):
        (folder / "encoder" / name).write_text("rubbish")
    refuses(line, "./encoder", "damaged")


def test_a_failed_first_run_leaves_no_folder(command, folder):
    assert command("run topics.txt absent.csv -o fresh").status == 2
    assert not (folder / "fresh").exists()


def test_the_real_process_exits_with_2_and_no_traceback(folder):
    arguments = [sys.executable, "-m", "taxotopic", "classify", "absent", "news.csv"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_examples_must_be_pairs(news):
    with pytest.raises(tt.InputError, match="pair"):
        tt.fit(["Floods"], news, examples=[("river rain", "Floods", 1.0)])
