"""Files as pandas and other tools leave them: no label leaks in, and no row or label is lost."""

import os
import random
import select
import subprocess
import tomllib

import pandas as pd
import pytest

from conftest import ROOT, command_line, refusal, run, run_json

KDD = tomllib.loads((ROOT / "src/roles/layouts/kdd.toml").read_text())["columns"][:41]


def data_of(*arguments, **options):
    return run_json("inspect", *arguments, **options)["data"]


def kdd_frame():
    """Made-up rows in the shape of NSL-KDD."""
    draw = random.Random(1)
    return pd.DataFrame([[draw.randrange(9), draw.choice(["tcp", "udp"]), "http", "SF",
                          *(draw.randrange(9) for _ in range(37)),
                          ["normal", "smurf"][row % 2], draw.randrange(22)] for row in range(60)])


def flows(classes=("normal", "attack"), rows=120, **columns):
    """Each further column is a list of its values for the classes."""
    draw = random.Random(1)
    frame = pd.DataFrame({"dur": [draw.randrange(999) / 10 for _ in range(rows)]})
    for name, values in {"label": classes, **columns}.items():
        frame[name] = [values[row * len(values) // rows] for row in range(rows)]
    return frame.to_csv(index=False)


@pytest.mark.parametrize("header, index, label, left_out", [
    (True, False, "class", ["difficulty"]),
    (True, True, "class", ["index", "difficulty"]),
    (False, True, "class", ["index", "difficulty"]),
    ([*KDD, "attack_type", "success_pred"], False, "attack_type", ["success_pred"]),
    ([*KDD, "subclass", "difficulty_level"], False, "subclass", ["difficulty_level"]),
    ([*KDD, "what", "hard"], True, "what", ["column_1", "hard"])])
def test_nsl_kdd_saved_by_pandas(header, index, label, left_out):
    data = data_of("-", stdin=kdd_frame().to_csv(header=header, index=index))
    assert (data["label"], data["features"], data["left_out"]) == (label, KDD, left_out)
    assert (data["classes"], data["class_counts"]) == (["Normal", "DoS"], [30, 30])


def test_a_left_out_column_is_never_guessed_to_be_the_label():
    assert data_of("-", stdin="x,kind,host_id\n1,a,7\n2,b,8\n3,a,8\n")["label"] == "kind"
    assert data_of("-", stdin="x,kind,label_num\n1,a,7\n2,b,8\n3,a,8\n")["label"] == "label_num"
    unlabelled = kdd_frame().drop(columns=41).to_csv(header=[*KDD, "level"], index=False)
    assert "no label column" in refusal("inspect", "-", stdin=unlabelled)


@pytest.mark.parametrize("ranks", [None, 3])
def test_encoded_second_labels_are_left_out(ranks, tmp_path):
    names = ["label_num", "Label_enc", "label_bin", "label2", "attack_num", "class_int",
             "is_benign", "y"]
    columns = {name: [0, 0, 0, at + 2] for at, name in enumerate(names)} | {"y": [0, 0, 0, 1]}
    (tmp_path / "a.csv").write_text(flows("abcd", **columns, k=[2, 0, 3, 1]))
    data = data_of(tmp_path / "a.csv", ranks=ranks)
    assert (data["features"], data["left_out"]) == (["dur"], [*names, "k"])
    assert all(reason.startswith("a second label") for reason in data["left_out_reasons"])
    assert data_of(tmp_path / "a.csv", "--keep", "y,k,label2")["features"] == [
        "dur", "label2", "y", "k"]


@pytest.mark.parametrize("text, features", [
    ("x,y,label\n1,0,a\n2,1,b\n3,0,a\n", ["x", "y"]),
    ("y,label\n" + "0,a\n1,b\n" * 30, ["y"]),
    ("y_bin,target_bin,class\n" + "0,1,a\n1,0,b\n" * 30, ["y_bin", "target_bin"]),
    ("dur,label_bin,class\n1,0,a\n2,1,b\n3,0,a\n", ["dur"])])
def test_tiny_tables_and_exports_keep_their_features(text, features):
    assert data_of("-", stdin=text)["features"] == features


def test_source_ports_of_cidds_and_ipfix():
    names = ["Src Pt", "Dst Pt", "sourceTransportPort", "destinationTransportPort"]
    text = flows(**{name: random.Random(name).choices(range(999), k=120) for name in names})
    assert data_of("-", stdin=text)["left_out"] == ["Src Pt", "sourceTransportPort"]


@pytest.mark.parametrize("names", ["80,443,22,label", "1,2,3,Class"])
def test_a_label_name_among_numbers_makes_a_header(names):
    data = data_of("-", stdin=names + "\n5,6,7,a\n7,9,8,b\n")
    assert (data["rows"], data["features"]) == (2, names.split(",")[:3])


def test_a_class_called_attack_makes_no_header():
    assert data_of("-", stdin="5,6,attack\n7,9,normal\n")["rows"] == 2


TRAINING = "dur,pkts,proto,label\n" + "".join(
    f"{n % 7},{n % 5},{[6, 17][n % 2]},{['normal', 'attack'][n % 2]}\n" for n in range(80))


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("reduction") / "reduction.h5"
    run("reduce", "-", "--nominal", "proto", "-o", path, stdin=TRAINING)
    return path


def applied(archive, text, *options):
    return run("apply", archive, "-", "--export", "-", *options, stdin=text).stdout.splitlines()[1:]


def test_whole_numbers_are_one_nominal_value(archive, tmp_path):
    floats = TRAINING.replace(",6,", ",6.0,").replace(",17,", ",17.0,")
    (tmp_path / "a.csv").write_text(TRAINING)
    (tmp_path / "b.csv").write_text(floats)
    both = run_json("inspect", tmp_path, "--nominal", "proto", ranks=2)
    assert both["inspection"]["distinct_values"][2] == 2
    assert applied(archive, floats) == applied(archive, TRAINING)
    notes = run("evaluate", tmp_path / "a.csv", "--nominal", "proto", "--test", "-",
                stdin=floats + "1,1,6.5,normal\n1,1,1,attack\n").stderr
    assert "'proto' has 2 cells with a value that no training row had" in notes


@pytest.mark.parametrize("text", [
    "dur,pkts,proto\n1,2,6\n,,\n\n3,4,17\n", ",,\n1,2,6\n3,4,17\n", "0,1,2\n1,2,6\n,,\n3,4,17\n",
    ",0,1,2\n0,1,2,6\n1,,,\n2,3,4,17\n",
    *(f"{gap},{gap},tcp,normal\n1,2,udp,attack\n1,2,udp,attack\n" for gap in ("?", "", "n/a"))])
def test_apply_writes_a_row_for_each_row(text, archive):
    assert len(applied(archive, text, "--missing", "n/a")) == 3


def test_apply_loses_no_labels(archive, tmp_path):
    bare, labelled, out = (tmp_path / name for name in ("bare.csv", "labelled.csv", "out.csv"))
    bare.write_text("dur,pkts,proto\n1,2,6\n")
    labelled.write_text("dur,pkts,proto,label\n1,2,17,attack\n")
    assert "labelled.csv has labels" in refusal("apply", archive, bare, labelled, "--export", out)
    assert not out.exists()
    run("apply", archive, labelled, bare, "--export", out)
    assert list(pd.read_csv(out)["class"].fillna("none")) == ["attack", "none"]


def test_apply_passes_rows_on_while_its_pipe_pauses(archive):
    line = command_line("apply", archive, "-", "--export", "-")
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as apply:
        apply.stdin.write(TRAINING.encode())
        out = b""
        while out.count(b"\n") < 81:
            assert select.select([apply.stdout], [], [], 60)[0], "rows are held back"
            piece = os.read(apply.stdout.fileno(), 1 << 16)
            assert piece
            out += piece
        apply.stdin.close()
        assert apply.stdout.read() == b""
    assert apply.returncode == 0
