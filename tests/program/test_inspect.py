"""Which columns are used, what the classes are, and what `inspect` counts."""

import random

import numpy as np
import pandas as pd
import pytest

from conftest import assert_same_archives, refusal, run, run_json


def table(tmp_path, rows=60, **columns):
    """A column is a function of the row's number, or None for numbers that mean nothing."""
    draw = random.Random(1)
    frame = pd.DataFrame({name: [make(n) if make else draw.randrange(10**6) for n in range(rows)]
                          for name, make in columns.items()})
    frame.to_csv(tmp_path / "flows.csv", index=False)
    return tmp_path / "flows.csv"


def cycle(*values):
    return lambda row: values[row % len(values)]


def data_of(*arguments, **options):
    return run_json("inspect", *arguments, **options)["data"]


def test_names_are_matched_by_whole_words(tmp_path):
    features = ["Idle Mean", "Total TCP Flow Time", "is_sm_ips_ports", "Dst Port", "dport", "valid",
                "orig_ip_bytes", "ct_dst_sport_ltm", "dst_host_same_src_port_rate", "ip.ttl",
                "Flow Duration", "inter_arrival_time", "id.resp_p", "row_bytes", "traffic_class_v6",
                "ip.proto", "IPv", "labels_max", "type"]
    others = ["id", "Flow ID", "pkSeqID", "uid", "Unnamed: 0", "No.", "Source IP", "srcip", "saddr",
              "IPV4_DST_ADDR", "id.orig_h", "Src Port", "sport", "L4_SRC_PORT", "id.orig_p", "ts",
              "tcp.srcport", "Timestamp", "StartTime", "frame.time_epoch",
              "FLOW_START_MILLISECONDS", "binary_label", "subcategory"]
    path = table(tmp_path, Label=cycle("a", "b"), **dict.fromkeys(features + others))
    data = data_of(path)
    assert (data["label"], data["features"], data["left_out"]) == ("Label", features, others)
    assert data_of(path, "--keep", "src_port,21", "--drop", "idlemean")["features"] == [
        *features[1:], "id", "Src Port"]


def test_values_show_what_a_name_does_not(tmp_path):
    path = table(tmp_path, a=lambda row: row * 7 % 60 + 1, b=cycle("10.0.0.1", "fe80::1"),
                 c=lambda row: f"3/7/2017 8:{row % 9:02}", d=lambda row: f"C{row}x",
                 e=lambda row: f"the host said {row % 25} things", f=cycle(1, 2, 3),
                 g=cycle(1, 2, 3), h=cycle(0, 1), i=cycle(0), j=cycle(0), k=cycle(0, 1))
    data = data_of(path, "--label", "k", ranks=3)
    assert (data["label"], data["features"]) == ("k", ["f", "i", "j"])
    assert [reason.split(":")[0] for reason in data["left_out_reasons"]] == [
        "a row number", "an IP or MAC address", "a timestamp", "an id or free text", "free text",
        "a copy of f", "a copy of k"]
    assert data_of(path, "--label", "k", "--keep", "a,b,c,d,e,g,h")["left_out"] == []


@pytest.mark.parametrize("last, fault", [(lambda row: row / 7, "is continuous"),
                                         (cycle("dos"), "a single class"), (None, "60 different")])
def test_a_plainly_wrong_label_is_refused_with_candidates(last, fault, tmp_path):
    message = refusal("inspect", table(tmp_path, x=None, kind=cycle("a", "b"), last=last), ranks=2)
    assert fault in message and "candidates for --label are 'kind'" in message


def test_the_finer_label_is_used_and_the_coarse_one_fills_it(tmp_path):
    data = data_of(table(tmp_path, x=None, attack_type=cycle("", "dos", "scan"),
                         label=cycle("normal", "bad", "bad"), type=cycle("a", "b", "c")))
    assert (data["classes"], data["left_out"]) == (["normal", "dos", "scan"], ["label", "type"])


def test_an_export_keeps_its_columns_and_their_kinds():
    export = "a_bin,b_bin,Protocol,sample_weight,class\n0,0,6,5,x\n1,1,17,2,y\n"
    results = run_json("inspect", "-", stdin=export)
    assert results["inspection"]["kinds"] == ["numeric", "numeric", "nominal"]
    assert results["data"]["class_counts"] == [5, 2]


def test_class_schemes(tmp_path):
    path = table(tmp_path, x=None, label=cycle("ok", "Web – XSS", "scan"))
    (tmp_path / "map.csv").write_text("label,class\nOK,benign\nweb xss,web\nscan,probe\n")
    assert data_of(path)["classes"] == ["Web – XSS", "ok", "scan"]
    assert data_of(path, "--normal", "OK")["classes"] == ["ok", "Web – XSS", "scan"]
    assert data_of(path, "--classes", tmp_path / "map.csv")["classes"] == ["benign", "probe", "web"]
    binary = data_of(path, "--classes", "binary", "--normal", "ok")
    assert (binary["classes"], binary["class_counts"]) == (["normal", "attack"], [20, 40])
    assert "--normal" in refusal("inspect", path, "--classes", "binary", status=2)
    assert "must be raw" in refusal("inspect", path, "--classes", "famly", status=2)
    assert "families" in refusal("inspect", path, "--classes", "family", status=2)
    (tmp_path / "map.csv").write_text("ok,benign\nscan,probe\n")
    assert "no class for 'Web" in refusal("inspect", path, "--classes", tmp_path / "map.csv")


def test_netflow_layout(tmp_path):
    path = table(tmp_path, IPV4_SRC_ADDR=cycle("10.0.0.1"), L4_SRC_PORT=None, L4_DST_PORT=None,
                 PROTOCOL=cycle(6, 17), IN_BYTES=None, OUT_BYTES=None, IN_PKTS=None,
                 Label=cycle(0, 1, 0), Attack=cycle("Benign", "DoS", ""), Dataset=cycle("a", "b"))
    results = run_json("inspect", path)
    data = results["data"]
    assert (data["classes"], data["class_counts"]) == (["Benign", "DoS"], [40, 20])
    assert data["left_out"] == ["IPV4_SRC_ADDR", "L4_SRC_PORT", "Label", "Dataset"]
    assert results["inspection"]["kinds"][:2] == ["numeric", "nominal"]
    assert data_of(path, "--label", "Label", "--classes", "binary")["class_counts"] == [40, 20]


def test_full_unsw_files_have_no_header(tmp_path):
    cells = dict.fromkeys(f"c{column}" for column in range(49))
    cells.update(c0=cycle("10.0.0.1"), c2=cycle("10.0.0.2"), c3=cycle(53, "0x20", "-"),
                 c4=cycle("udp"), c5=cycle("CON"), c13=cycle("-", "dns"), c48=cycle(0, 1, 1, 1),
                 c47=cycle("", " Fuzzers ", "Backdoor", "Backdoors"))
    text = table(tmp_path, **cells).read_text().split("\n", 1)[1]
    results = run_json("inspect", "-", stdin=text)
    data, inspection = results["data"], results["inspection"]
    assert dict(zip(data["classes"], data["class_counts"])) == {
        "Normal": 15, "Backdoor": 30, "Fuzzers": 15}
    assert data["left_out"] == ["srcip", "sport", "dstip", "stime", "ltime", "label"]
    assert [inspection[name][0] for name in ("minimum", "maximum", "missing_cells")] == [32, 53, 20]


def test_joined_zeek_logs(tmp_path):
    log = ("#separator \\x09\n#unset_field\t-\n"
           "#fields\tts\thost\tproto\tconn_state\tmissed_bytes   label   detailed-label\n"
           "#types\ttime\taddr\tenum\tstring\tcount   string   string\n"
           "1.5\t::1\ttcp\tS0\t-   Benign   -\n2.5\t::1\tudp\t\"SF\t4   Malicious   C&C\n"
           "#close\tx\n")
    results = run_json("inspect", "-", stdin=log * 2)
    assert results["data"]["classes"] == ["Benign", "C&C"]
    assert results["data"]["left_out"] == ["ts", "host", "label"]
    assert results["inspection"]["missing_cells"] == [0, 0, 2]
    assert "other #fields" in refusal("inspect", "-", stdin=log + log.replace("host", "peer"))


def test_counts_agree_with_pandas_at_any_rank_count(tmp_path):
    draw = random.Random(2)
    path = table(tmp_path, rows=3000, a=lambda row: draw.choice([1, 2.5, -3, "", "inf"]),
                 b=lambda row: draw.choice(["x", "y", "?"]), c=lambda row: draw.randrange(150),
                 label=lambda row: draw.choice("pqr"))
    results = run_json("inspect", path, "-o", tmp_path / "1.h5")
    frame = pd.read_csv(path, na_values="?")
    assert results["data"]["infinite_cells"] == [np.isinf(frame.a).sum(), 0, 0]
    frame = frame.replace(np.inf, np.nan)
    features, found = frame[["a", "b", "c"]], results["inspection"]
    assert found["missing_cells"] == list(features.isna().sum())
    assert found["distinct_values"] == list(features.nunique())
    assert found["repeated_rows"] == frame.duplicated().sum()
    classes = frame.fillna(-1).groupby(["a", "b", "c"]).label.transform("nunique")
    assert found["conflicting_rows"] == (classes > 1).sum()
    run("inspect", path, "-o", tmp_path / "7.h5", ranks=7)
    assert_same_archives(tmp_path / "1.h5", tmp_path / "7.h5")


def test_numbers_that_hardly_repeat_are_counted_alike_at_any_rank_count(tmp_path):
    draw = np.random.default_rng(3)
    frame = pd.DataFrame(draw.normal(size=(3000, 6)).round(4), columns=list("abcdef"))
    frame = frame.mask(draw.random(frame.shape) < 0.01)
    frame = pd.concat([frame, frame[:200], frame[150:250].assign(f=0.5)], ignore_index=True)
    frame["label"] = np.where(frame.a + draw.normal(size=len(frame)) > 0, "dos", "normal")
    path = tmp_path / "flows.csv"
    frame.to_csv(path, index=False)
    found = run_json("inspect", path, "--threads", 1, "-o", tmp_path / "1.h5")["inspection"]
    features = frame.drop(columns="label")
    assert found["distinct_values"] == list(features.nunique())
    assert found["repeated_rows"] == frame.duplicated().sum()
    classes = frame.fillna(9).groupby(list("abcdef")).label.transform("nunique")
    assert found["conflicting_rows"] == (classes > 1).sum()

    # A value's single row is taken for the commonest class of the value below it.
    guess, right = frame.label.mode()[0], 0
    groups = [frame.label[frame.a.isna()]] + [labels for _, labels in frame.groupby("a").label]
    for place, labels in enumerate(groups):
        rows = {label: list(labels).count(label) for label in ("normal", "dos")}
        top = max(rows, key=rows.get)
        right += rows[top] if rows[top] > 1 else len(labels) == 1 and top == guess
        guess = top if place > 0 else guess
    assert found["accuracy_alone"][0] == pytest.approx(right / len(frame))
    run("inspect", path, "-o", tmp_path / "3.h5", ranks=3)
    assert_same_archives(tmp_path / "1.h5", tmp_path / "3.h5")


def test_accuracy_alone_leaves_each_row_out():
    # Two rows of 1 are right, and three of 2. 3 goes by 2, rightly; 4 by 3, wrongly.
    rows = zip("1111222234", "aabbbbbaba")
    text = "x,label\n" + "".join(f"{value},{label}\n" for value, label in rows)
    assert run_json("inspect", "-", stdin=text)["inspection"]["accuracy_alone"] == [0.6]


def test_a_constant_column_is_as_good_as_a_guess(tmp_path):
    path = table(tmp_path, rows=40, same=cycle(5), x=None, label=cycle("dos", "benign"))
    assert run_json("inspect", path)["inspection"]["accuracy_alone"][0] == 0.5


def test_a_column_that_gives_the_label_away_is_shown(tmp_path):
    path = table(tmp_path, rows=200, noise=None, port=cycle(80, 22), label=cycle("a", "b"),
                 size=lambda row: row % 2 * 1000 + row / 7)
    assert run_json("inspect", path)["inspection"]["gives_label_away"] == [0, 1, 1]
    assert "label away: port (100.0%) and size" in " ".join(run("inspect", path).stdout.split())


def test_the_short_answer_lists_the_rarest_of_many_classes(tmp_path):
    labels = [f"c{size}" for size in range(2, 42) for _ in range(size)]
    path = table(tmp_path, rows=len(labels), size=lambda row: row * 7 % 11 + row // 11 * 20,
                 label=labels.__getitem__)
    lines = run("inspect", path).stdout.splitlines()
    assert len(lines) <= 30
    assert [line.split() for line in lines if line[:1] == "c" and line[1].isdigit()] == [
        [f"c{size}", str(size), str(size), "0"] for size in range(2, 18)]
    assert "c41" in run("inspect", path, "--details").stdout


REAL = {
    "nsl-kdd/KDDTrain+.txt.gz": (125_973, 41, 5, {"Normal": 67_343, "R2L": 995, "U2R": 52}),
    "nsl-kdd/KDDTest+.arff.gz": (22_544, 41, 2, {}),
    "kdd99/corrected.gz": (311_029, 41, 5, {"DoS": 229_853, "Probe": 4_166, "U2R": 228}),
    "unsw-nb15/UNSW_NB15_training-set.zip": (82_332, 42, 10, {}),
    "cic-ids2017/web-attacks-sample.csv": (10_180, 70, 4, {}),
    "cic-ids2017/by-class": (43_419, 82, 16, {"Heartbleed": 11}),
    "cic-ids2018/sample.csv": (180, 71, 15, {}),
    "iot23/conn.log.labeled": (23_145, 15, 4, {"Benign": 1_923, "C&C": 6_706, "DDoS": 14_394}),
    "arff/credit-g.arff": (1_000, 20, 2, {}),
    "arff/labor.arff": (57, 16, 2, {}),
}


@pytest.mark.parametrize("name", REAL)
def test_real_data_needs_no_options(name, data):
    rows, features, classes, counts = REAL[name]
    found = data_of(data / name, ranks=2)
    assert found["rows"] == rows
    assert (len(found["features"]), len(found["classes"])) == (features, classes)
    assert counts.items() <= dict(zip(found["classes"], found["class_counts"])).items()


def test_kdd99_has_its_published_number_of_distinct_lines(data):
    found = run_json("inspect", data / "kdd99/kddcup.data_10_percent.gz", "--classes", "raw")
    assert sum(found["inspection"]["class_distinct_rows"]) == 145_586
    assert found["data"]["classes"][:2] == ["normal", "back"]


@pytest.mark.parametrize("name", ["sparse.arff", "issue69.arff"])
def test_arff_with_too_few_rows_says_so(name, data):
    assert "too few distinct rows" in refusal("curve", data / "arff" / name)
    assert "too few rows" in run("reduce", data / "arff" / name).stderr


@pytest.mark.parametrize("name", ["airline.arff", "string.arff"])
def test_arff_without_a_usable_class_says_so(name, data):
    assert "no usable class" in refusal("inspect", data / "arff" / name)
