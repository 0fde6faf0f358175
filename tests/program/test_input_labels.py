"""The label is never a silent wrong guess, and every normal class counts as normal."""

import io
import random
import zipfile

import numpy as np
import pandas as pd
import pytest

from conftest import assert_same_archives, refusal, run, run_json

FEW_TREES = ("--trees", 10)


def rows_of(rows=120, seed=1, shift=0, **columns):
    """Two noisy features. Each further column repeats its values in turn, and moves the first."""
    draw = random.Random(seed)
    period = max(map(len, columns.values()), default=1)
    rates = [round(draw.gauss(shift + row % period, 1), 3) for row in range(rows)]
    frame = pd.DataFrame({"rate": rates, "size": [draw.randrange(500) for _ in range(rows)]})
    for name, values in columns.items():
        frame[name] = [values[row % len(values)] for row in range(rows)]
    return frame


def save(frame, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, index=False, **options)
    return path


def data_of(frame, *options):
    return run_json("inspect", "-", *options, stdin=frame.to_csv(index=False))["data"]


def classes_of(data):
    """The normal classes, and the others."""
    return data["classes"][:data["normal_classes"]], data["classes"][data["normal_classes"]:]


@pytest.mark.parametrize("columns, label, normal, attacks", [
    ({"label": [0, 1, 1], "type": ["normal", "ddos", "xss"]}, "type", ["normal"], ["ddos", "xss"]),
    ({"traffic_category": ["Benign", "Background", "Probing"], "Label": [0, 0, 1]},
     "traffic_category", ["Background", "Benign"], ["Probing"]),
    ({"scenario": ["normal", "DoS", "Reconn"], "Target": [0.0, 1.0, 1.0]},
     "scenario", ["normal"], ["DoS", "Reconn"]),
    ({"Label": [False, True], "Attack": ["web", "ddos"]}, "Attack", ["web"], ["ddos"]),
    ({"label": [1, 0, 0], "type": ["normal", "a", "b"]}, "type", ["normal"], ["a", "b"]),
    ({"label": [0, 1, 1], "type": ["-", "a", "b"]}, "type", ["0"], ["a", "b"]),
    ({"label": [0, 1, 1], "type": [None, "a", "b"]}, "type", ["0"], ["a", "b"]),
    ({"attack": [0, 1, 1], "category": ["quiet", "a", "b"]}, "category", ["quiet"], ["a", "b"]),
    ({"class": ["normal", "suspicious", "attacker", "victim"],
      "attackType": ["---", "---", "scan", "dos"]},
     "attackType", ["normal"], ["dos", "scan", "suspicious"]),
    ({"threat": ["clean", "a", "b"], "is_attack": [0, 1, 1]}, "threat", ["clean"], ["a", "b"]),
    ({"label": ["Benign-Video", "monday_benign", "non-benign", "NotBenign"]},
     "label", ["Benign-Video", "monday_benign"], ["NotBenign", "non-benign"]),
    # The names do not refine these labels, or are a feature's.
    ({"label": [0, 1, 0, 1], "type": ["a", "a", "b", "c"]}, "label", ["0"], ["1"]),
    ({"proto": ["tcp", "udp", "icmp"], "label": [0, 1, 1]}, "label", ["0"], ["1"]),
    ({"attack_1": [0, 1, 0], "label": ["normal", "a", "b"]}, "label", ["normal"], ["a", "b"]),
    ({"is_benign": [0, 1]}, "is_benign", ["1"], ["0"]),
    ({"label": [0, 1, 2]}, "label", [], ["0", "1", "2"]),
    ({"label": ["BenignTraffic", "abnormal", "normal_ddos", "No attack"]},
     "label", ["BenignTraffic", "No attack"], ["abnormal", "normal_ddos"])])
def test_the_label_and_its_normal_classes(columns, label, normal, attacks):
    data = data_of(rows_of(**columns))
    assert (data["label"], data["rows"], classes_of(data)) == (label, 120, (normal, attacks))
    assert set(data["features"]) - {"proto"} == {"rate", "size"}


@pytest.mark.parametrize("columns", [
    {"is_attack": [0, 1], "category": ["web", "mail", "chat"]},
    {"is_malicious": [0, 1], "class": ["IN", "CH", "HS"]},
    {"verdict": ["benign", "bad"], "target": ["10.0.0.1", "10.0.0.2", "10.0.0.3"]},
    {"meta.label": ["benign", "bad"], "app": ["web", "mail", "chat"]}])
def test_a_vague_name_does_not_beat_a_likelier_label(columns, tmp_path):
    likely, vague = columns
    path = save(rows_of(**columns), tmp_path / "a.csv")
    assert f"'{likely}' and '{vague}' may each be" in refusal("inspect", path, "--threads", 3)
    for label in columns:
        assert run_json("inspect", path, "--label", label)["data"]["label"] == label


MIXED = {"Label": [0, 0, 1, 1], "Attack": ["Benign", "Background", "Probing", "Bruteforce"]}


def test_options_overrule_the_names_of_attacks():
    frame = rows_of(**MIXED)
    assert classes_of(data_of(frame, "--label", "Label")) == (["0"], ["1"])
    assert data_of(frame, "--drop", "Attack")["label"] == "Label"
    for options, normal in ((["--label", "Attack"], ["Background", "Benign"]),
                            (["--normal", "probing,benign"], ["Benign", "Probing"]),
                            (["--normal", "1"], ["Bruteforce", "Probing"])):
        assert classes_of(data_of(frame, *options))[0] == normal
    assert classes_of(data_of(rows_of(label=["a, b", "a", "c"]), "--normal", "a,b"))[0] == ["a, b"]


def test_binary_classes_follow_the_coarse_label():
    assert data_of(rows_of(**MIXED), "--classes", "binary")["class_counts"] == [60, 60]
    unsure = rows_of(attack_type=["web", "web", "dos"], label=[0, 1, 1])
    data = data_of(unsure, "--classes", "binary")
    assert (data["label"], data["class_counts"]) == ("label", [40, 80])


@pytest.mark.parametrize("one, other", [("caf\u00e9", "cafe\u0301"), ("ok", "\uff4f\uff4b"),
                                        ("\u00e9t\u00e9", "\u00c9T\u00c9"), ("dos", "dos\u200b"),
                                        ("port scan", "port\u00a0scan")])
def test_no_form_of_unicode_splits_a_class(one, other, tmp_path):
    frame = rows_of(label=[one, one, other, "x"])
    lines = frame.to_json(orient="records", lines=True)
    path = tmp_path / "map.csv"
    path.write_text(f"label,class\na,{one}\nb,{other}\nc,x\n", encoding="utf-8")
    for data in (data_of(frame), run_json("inspect", "-", stdin=lines)["data"],
                 data_of(rows_of(label=["a", "a", "b", "c"]), "--classes", path)):
        assert dict(zip(data["classes"], data["class_counts"])) == {one: 90, "x": 30}


def test_a_normal_class_is_known_at_full_width():
    wide = "".join(chr(ord(letter) + 0xfee0) for letter in "Normal")
    assert classes_of(data_of(rows_of(label=["dos", wide]))) == ([wide], ["dos"])


def test_a_few_wrong_flags_do_not_hide_the_names(tmp_path):
    frame = rows_of(1200, **MIXED).sort_values("Attack")
    frame.iloc[0, frame.columns.get_loc("Label")] = 1
    path = save(frame, tmp_path / "a.csv")
    run("inspect", path, "--threads", 1, "-o", tmp_path / "one.h5")
    data = run_json("inspect", path, "-o", tmp_path / "three.h5", ranks=3)["data"]
    assert classes_of(data) == (["Background", "Benign"], ["Bruteforce", "Probing"])
    assert_same_archives(tmp_path / "one.h5", tmp_path / "three.h5")


def test_false_alarms_count_every_normal_class(tmp_path):
    training = save(rows_of(800, **MIXED), tmp_path / "training.csv")
    new = rows_of(800, seed=2, **MIXED)
    new.loc[[0, 4], "Attack"] = ["Backup", "normal"]
    test = save(new, tmp_path / "test.csv")
    results = run_json("evaluate", training, "--test", test, "--fpr", "10%", *FEW_TREES)
    assert results["test_data"]["class_counts"] == [202, 198, 200, 200]
    run("predict", training, "--on", test, "--export", tmp_path / "scored.csv", *FEW_TREES)
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert list(scored["alert"]) == list(scored["predicted"].isin(["Probing", "Bruteforce"]))
    assert (scored["attack_score"][scored["predicted"] == "Benign"] < 0.75).all()

    found = results["evaluation"]["forest"]
    confusion, alerts = np.array(found["confusion"]), np.array(found["alerts"])
    assert confusion[0, 1] > 0
    assert found["false_positive_rate"] == pytest.approx(confusion[:2, 2:].sum() / 400)
    assert found["detection_recall"] == pytest.approx(confusion[2:, 2:].sum() / 400)
    assert 0.03 < found["achieved_fpr"] == pytest.approx(alerts[:2].sum() / 400)
    assert found["achieved_fpr"] <= 0.1
    assert found["recall_at_fpr"] == pytest.approx(alerts[2:].sum() / 400)

    threshold = run_json("predict", training, "--on", test, "--fpr", "5%", *FEW_TREES, "--export",
                         tmp_path / "alerts.csv")["prediction"]["threshold"]
    assert threshold["normal_rows"] == 400


def test_curves_and_promises_count_every_normal_class(tmp_path):
    path = save(rows_of(800, **MIXED), tmp_path / "a.csv")
    curve = run_json("curve", path, "--metric", "recall-at-fpr", "--fpr", "10%", "--classifier",
                     "gaussian-nb", "--sizes", "40,80,160,320", "--repeats", 3)
    assert curve["forecast"]["series"][:2] == ["Bruteforce", "Probing"]
    results = run_json("reduce", path, "--holdout", "30%", "--auto", "--classifier", "gaussian-nb")
    losses = results["losses"]
    rate = losses["reduced"][losses["criterion"].index("false_positive_rate")]
    assert rate == pytest.approx(results["evaluation"]["gaussian-nb"]["false_positive_rate"])


def test_a_batch_is_labelled_with_the_names(tmp_path):
    labelled = save(rows_of(**MIXED), tmp_path / "labelled.csv")
    pool = save(rows_of(seed=2, **MIXED), tmp_path / "pool.csv")
    run("pick", labelled, "--from", pool, "-n", 10, "--export", tmp_path / "batch.csv")
    batch = pd.read_csv(tmp_path / "batch.csv")
    assert batch[["Label", "Attack"]].isna().all(axis=None)
    data = run_json("inspect", labelled, save(batch.assign(Attack="Background"), pool))["data"]
    assert (data["normal_classes"], data["class_counts"]) == (2, [40, 30, 30, 30])


@pytest.mark.parametrize("columns, header, candidate", [
    ({"site": ["a", "b", "c"], "Number": [10, 100]}, True, "site"),
    ({"grade": [1, -1], "local": [True, False]}, True, "grade"),
    ({"grade": [1, -1], "service": ["mail", "web"]}, True, "grade"),
    ({"grade": [1, -1], "p": ["tcp", "udp"]}, False, "column_3"),
    ({"what": ["normal", "dos"], "site": ["a", "b", "c"]}, True, "what")])
def test_a_last_column_that_may_be_a_feature_is_refused(columns, header, candidate):
    text = rows_of(**columns).to_csv(index=False, header=header)
    message = refusal("inspect", "-", stdin=text)
    assert f"candidates for --label are '{candidate}'" in message
    assert "--label-from-file" in message
    run("inspect", "-", "--label", 4, stdin=text)


@pytest.mark.parametrize("columns, header, label, is_noted", [
    ({"what": ["normal", "dos"]}, True, "what", False),
    ({"species": ["a", "b"]}, True, "species", True),
    ({"result": [0, 1]}, True, "result", True),
    ({"Attack_label": [0, 1], "ttl": [64, 64, 128]}, True, "Attack_label", True),
    ({"grade": [1, 2, 3]}, False, "column_3", True)])
def test_a_convention_settles_the_label(columns, header, label, is_noted):
    result = run("inspect", "-", stdin=rows_of(**columns).to_csv(index=False, header=header))
    assert f"in '{label}'" in result.stdout
    assert (f"'{label}' is taken for it" in result.stderr) == is_noted


def write_files(folder, names, seed=0):
    for at, name in enumerate(names):
        save(rows_of(40, seed=seed + at, shift=3 * at, Number=[10, 100]), folder / name)
    return folder


@pytest.mark.parametrize("names, counts", [
    (["benign.csv", "ddos.csv.gz"], {"benign": 1, "ddos": 1}),
    (["BenignTraffic.pcap.csv", "BenignTraffic1.pcap.csv", "Flood-.pcap.csv", "Flood12.pcap.csv",
      "log4.csv"], {"BenignTraffic": 2, "Flood": 2, "log4": 1}),
    (["Benign_Final/BenignTraffic1.csv", "XSS/a.csv", "XSS/deep/b.csv"],
     {"Benign_Final": 1, "XSS": 2}),
    (["1.benign.csv", "2.benign.csv", "1.mirai.ack.csv"], {"benign": 2, "mirai.ack": 1}),
    (["bell/benign_traffic.csv", "bell/mirai/ack.csv", "cam/benign_traffic.csv",
      "cam/mirai/syn.csv"], {"benign_traffic": 2, "mirai": 2}),
    (["class_0/part-0.csv", "class_1/part-1.csv"], {"class_0": 1, "class_1": 1}),
    (["attack1.csv", "attack2.csv"], {"attack1": 1, "attack2": 1})])
def test_a_file_or_a_folder_is_a_class(names, counts, tmp_path):
    folder = write_files(tmp_path / "set", names)
    assert "--label-from-file" in refusal("inspect", folder)
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as packed:
        for name in names:
            packed.write(folder / name, name)
    for given in (folder, tmp_path / "set.zip"):
        data = run_json("inspect", given, "--label-from-file", "--threads", 2)["data"]
        assert dict(zip(data["classes"], data["class_counts"])) == {
            name: 40 * files for name, files in counts.items()}
        assert data["features"] == ["rate", "size", "Number"]
        assert data["normal_classes"] == any("enign" in name for name in counts)


def test_files_label_their_rows_only_if_they_can(tmp_path):
    folder = write_files(tmp_path, ["benign.csv", "ddos.csv"])
    assert "not both" in refusal("inspect", folder, "--label-from-file", "--label", 1, status=2)
    assert "single class" in refusal("inspect", folder / "ddos.csv", "--label-from-file")
    assert "no file name" in refusal("inspect", "-", "--label-from-file", stdin="a,b\n1,2\n")


def test_rows_keep_the_class_of_their_file(tmp_path):
    folder = write_files(tmp_path / "set", ["benign.csv", "ddos.csv"])
    later = write_files(tmp_path / "later", ["benign/part-0.csv", "ddos/part-0.csv"], seed=5)
    today = write_files(tmp_path, ["today.csv"], seed=9) / "today.csv"
    given = (folder, "--label-from-file")

    kept = run_json("reduce", *given, "--auto", *FEW_TREES, "--export", tmp_path / "lean.csv")
    lean = pd.read_csv(tmp_path / "lean.csv")
    assert list(lean["class"]) == [["benign", "ddos"][row // 40]
                                   for row in kept["reduction"]["source_rows"]]
    for test, counts in ((later, [40, 40]), (later / "ddos", [0, 40]),
                         (tmp_path / "lean.csv", list(lean.groupby("class").size()))):
        results = run_json("evaluate", *given, "--test", test, *FEW_TREES)
        assert results["test_data"]["class_counts"] == counts

    run("pick", *given, "--from", later, "-n", 6, "--export", tmp_path / "batch.csv")
    batch = pd.read_csv(tmp_path / "batch.csv")
    assert batch["class"].isna().all()
    save(batch.assign(**{"class": "scan"}), tmp_path / "batch.csv")
    data = run_json("inspect", tmp_path / "batch.csv", *given, ranks=2)["data"]
    assert (data["classes"], data["class_counts"]) == (["benign", "ddos", "scan"], [40, 40, 6])

    for calibration in (later, today):
        scored = run_json("predict", *given, "--on", today, "--fpr", "10%", *FEW_TREES,
                          "--calibrate", calibration, "--export", tmp_path / "scored.csv",
                          "--overwrite")
        assert scored["prediction"]["threshold"]["normal_rows"] == 40

    run("reduce", *given, "-o", tmp_path / "hdr.h5")
    applied = {path: pd.read_csv(io.StringIO(run("apply", tmp_path / "hdr.h5", path, "--export",
                                                 "-").stdout)) for path in (later, today)}
    assert list(applied[later]["class"]) == ["benign"] * 40 + ["ddos"] * 40
    assert "class" not in applied[today] and len(applied[today]) == 40
