"""audit, on made-up traffic with planted faults, and on the known faults of public data."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import assert_same_archives, refusal, run, run_json
from scipy import stats

CLASSES = np.array(["normal", "dos", "scan", "worm"])
QUICK = ["--trees", 20]


def traffic(rows, seed=1, apart=8.0):
    """Clouds on a grid, which is laid out so that no one feature tells a class."""
    random = np.random.default_rng(seed)
    cells = random.integers(3, size=(rows, 2))
    labels = np.array([[0, 1, 2], [3, 0, 1], [2, 3, 0]])[cells[:, 0], cells[:, 1]]
    numbers = random.normal(size=(rows, 5))
    numbers[:, :2] += apart * cells
    frame = pd.DataFrame(numbers.round(5), columns=list("abcde"))
    return frame.assign(proto=random.choice(["tcp", "udp"], rows), label=CLASSES[labels])


def flip(frame, rows, seed=1):
    places = frame.label[rows].map(list(CLASSES).index)
    frame.loc[rows, "label"] = CLASSES[(places + np.random.default_rng(seed).integers(
        1, 4, len(rows))) % 4]


class Audited:
    def __init__(self, folder, frame, *options, test=None):
        frame.to_csv(folder / "flows.csv", index=False)
        if test is not None:
            test.to_csv(folder / "later.csv", index=False)
            options = [*options, "--test", "later.csv"]
        printed = run("audit", "flows.csv", *QUICK, *options, "--export", "rows.csv",
                      "-o", "audit.h5", "--overwrite", cwd=folder).stdout
        self.text = " ".join(printed.split())
        self.results = run_json("report", folder / "audit.h5")
        self.audit = self.results["audit"]
        self.findings = pd.read_csv(folder / "rows.csv")

    def rows(self, finding):
        return self.findings[self.findings.finding == finding].set_index("source_row")


def test_sound_data_gets_a_clean_verdict(tmp_path):
    found = Audited(tmp_path, traffic(2000, apart=12), test=traffic(2000, 2, apart=12))
    assert found.text.startswith("The audit found nothing")
    assert list(found.findings) == ["source_row", "source", "finding", "class", "suggested",
                                    "score", "other_row"]
    assert set(found.findings.finding) <= {"ambiguous", "near_duplicate"}


def test_duplicates_conflicts_and_shared_rows_are_those_of_pandas(tmp_path):
    frame = traffic(400).sample(1500, replace=True, random_state=1, ignore_index=True)
    frame.loc[frame.a > 8, "e"] = np.nan
    flip(frame, range(0, 1500, 50))
    frame.loc[7, "label"] = np.nan
    test = pd.concat([traffic(300, 2), frame[:100].dropna(subset="label")], ignore_index=True)
    found = Audited(tmp_path, frame, test=test)

    frame = frame.dropna(subset="label")
    key, test_key = (one.drop(columns="label").astype(str).agg(",".join, axis=1)
                     for one in (frame, test))
    first = frame.index.to_series().groupby(key + frame.label).transform("min")
    duplicates = found.rows("duplicate")
    assert duplicates.other_row.to_dict() == first[frame.duplicated()].to_dict()
    assert list(duplicates.source) == [f"flows.csv:{row + 2}" for row in duplicates.index]
    assert list(duplicates["class"]) == list(frame.label[duplicates.index])

    conflicts = found.rows("conflict")
    assert list(conflicts.index) == list(frame.index[frame.groupby(key).label.transform(
        "nunique") > 1])
    assert list(key[conflicts.other_row]) == list(key[conflicts.index])
    assert all(frame.label[conflicts.other_row].to_numpy() != conflicts["class"])

    for finding, own, other in (("also_in_test", key, test_key),
                                ("also_in_training", test_key, key)):
        firsts = other.index.to_series().groupby(other).min()
        assert found.rows(finding).other_row.to_dict() == own.map(firsts).dropna().to_dict()
    assert found.rows("also_in_training").source.str.startswith("later.csv:").all()

    by_class = pd.DataFrame({name: found.audit[name] for name in ("rows", "distinct_rows")},
                            index=found.audit["classes"])
    assert by_class.rows.to_dict() == frame.label.value_counts().to_dict()
    distinct = frame.drop_duplicates()
    assert by_class.distinct_rows.to_dict() == distinct.label.value_counts().to_dict()
    assert found.results["findings"]["finding"] == list(found.findings.finding)


def test_rows_with_a_little_jitter_count_as_one(tmp_path):
    frame = traffic(1200)
    originals = frame[frame.label == "worm"][:10]
    copies = originals.sample(500, replace=True, random_state=1)
    copies[list("abcde")] *= np.random.default_rng(1).uniform(0.999, 1.001, (500, 5))
    frame = pd.concat([frame[frame.label != "worm"], originals, copies], ignore_index=True)
    found = Audited(tmp_path, frame)
    assert list(found.rows("near_duplicate").index) == list(frame.index[-500:])
    assert "worm has 510 rows, of which 10 are really different" in found.text


@pytest.mark.parametrize("classifier, recall", [("forest", 0.85), ("xgboost", 0.7),
                                                ("knn --neighbours 15", 0.8)])
def test_wrong_labels_are_told_from_ambiguous_rows(classifier, recall, tmp_path):
    """Some worms are drawn as scans are, so no model can tell those apart."""
    frame = traffic(6000, apart=9)
    frame.loc[(frame.label == "scan") & (frame.c > 0) & (frame.index % 2 == 0), "label"] = "worm"
    truth, flipped = frame.label.copy(), range(1, 6000, 51)
    flip(frame, flipped)
    found = Audited(tmp_path, frame, "--classifier", *classifier.split(), "--trees", 50)
    suspects = found.rows("suspect_label")
    right = suspects.index.intersection(flipped)
    assert len(right) >= recall * len(flipped) and len(right) >= 0.8 * len(suspects)
    assert (suspects.suggested[right] == truth[right]).mean() > 0.85
    assert suspects.score.is_monotonic_decreasing
    ambiguous = found.rows("ambiguous")
    assert len(ambiguous) > 250 and ambiguous["class"].isin(["scan", "worm"]).mean() > 0.9


@pytest.mark.parametrize("attack_share", [0.5, 0.25, 0.03])
def test_no_label_is_suspect_where_the_features_tell_nothing(attack_share, tmp_path):
    frame = traffic(2000, apart=0)
    frame["label"] = np.where(np.random.default_rng(2).random(2000) < attack_share, "dos", "normal")
    found = Audited(tmp_path, frame)
    assert found.rows("suspect_label").empty and "Not checked: wrong labels" in found.text


def test_a_rare_class_is_kept_and_trusted(tmp_path):
    frame = traffic(8000, apart=12)
    frame.loc[::800, ["a", "b", "label"]] = [40, 40, "rare"]
    found = Audited(tmp_path, frame)
    at = found.audit["classes"].index("rare")
    assert (found.audit["rows"][at], found.audit["suspect_rows"][at]) == (10, 0)
    assert found.audit["f_measure"][at] > 0.9


def test_features_that_give_classes_away_are_named_and_left_out_of_a_test(tmp_path):
    frame = traffic(3000, apart=0)
    random = np.random.default_rng(1)
    frame["size"] = random.uniform(0, 100, 3000).round(1) + 200 * (frame.label == "dos")
    frame["ttl"] = np.where((frame.label == "normal") & (frame.index % 2 == 0), 31,
                            random.choice([62, 254], 3000))
    found = Audited(tmp_path, frame)
    assert "enough to tell dos (size)" in found.text and "ttl = 31 occurs in 50%" in found.text
    share = (frame.ttl[frame.label == "normal"] == 31).mean()
    assert found.audit["markers"]["normal_share"] == [pytest.approx(share)]
    without = found.audit["tests"]["without_features"]
    assert without["columns"] == ["size", "ttl"]
    dos = without["classes"].index("dos")
    assert without["usual_f_measure"][dos] > 0.99 and without["f_measure"][dos] < 0.35


def test_a_fall_on_later_traffic_and_on_unseen_hosts(tmp_path):
    """Each host, and so each stretch of time, has a value of its own for each class."""
    frame = traffic(3000, apart=0)
    host = frame.index // 200
    code = np.random.default_rng(1).permutation(60)[4 * host + frame.label.map(
        list(CLASSES).index)]
    frame = frame.assign(a=code + frame.a / 20, b=code + frame.b / 20, c=code,
                         src_ip=[f"10.0.0.{one}" for one in host],
                         timestamp=pd.date_range("2020-01-01", periods=3000, freq="s"))
    tests = Audited(tmp_path, frame).audit["tests"]
    for name, column in (("later_traffic", "timestamp"), ("unseen_hosts", "src_ip")):
        assert tests[name]["columns"] == [column]
        assert np.mean(tests[name]["usual_f_measure"]) > 0.8
        assert np.mean(tests[name]["f_measure"]) < 0.5
    found = Audited(tmp_path, frame.assign(site=host).drop(columns="src_ip"), "--group-by", "site")
    assert "scores too high: on unseen values of 'site'" in found.text
    assert found.audit["tests"]["later_traffic"] == tests["later_traffic"]


def test_a_further_file_need_have_no_addresses(tmp_path):
    traffic(300).assign(src_ip="10.0.0.1").to_csv(tmp_path / "one.csv", index=False)
    traffic(300, 2).to_csv(tmp_path / "two.csv", index=False)
    results = run_json("audit", "one.csv", "two.csv", *QUICK, cwd=tmp_path)
    assert sum(results["audit"]["rows"]) == 600


def test_drift_is_found_without_labels_and_its_distances_are_scipys(tmp_path):
    frame, test = traffic(1500), traffic(1500, 2).drop(columns="label")
    test.d += 1
    test.loc[::2, "proto"] = "icmp"
    found = Audited(tmp_path, frame, test=test)
    drift = pd.DataFrame({name: found.audit["drift"][name] for name in ("distance", "has_moved")},
                         index=found.audit["drift"]["features"])
    assert list(drift.index[drift.has_moved == 1]) == ["proto", "d"]
    for name in "abcde":
        assert drift.distance[name] == pytest.approx(stats.ks_2samp(frame[name], test[name])[0])
    assert drift.distance["proto"] == pytest.approx(0.5, abs=0.05)
    assert 0.8 < found.audit["drift"]["auc"] < 0.92 and "1. Drift" in found.text


def test_a_change_that_no_single_feature_shows_is_drift(tmp_path):
    frame = traffic(2000)
    drift = Audited(tmp_path, frame.assign(d=frame.c + frame.d / 9),
                    test=frame.assign(d=-frame.c + frame.d / 9)).audit["drift"]
    assert drift["is_found"] and not any(drift["has_moved"])


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_random_parts_of_a_repetitive_file_show_no_drift(share, tmp_path):
    frame = traffic(1000).assign(agent=[f"agent-{row % 700}" for row in range(1000)])
    frame = frame.sample(6000, replace=True, weights=1 / np.arange(1, 1001), random_state=1)
    cut = int(6000 * share)
    drift = Audited(tmp_path, frame[cut:], "--keep", "agent", test=frame[:cut]).audit["drift"]
    assert not drift["is_found"] and abs(drift["auc"] - 0.5) < 0.06


def test_new_labels_and_absurd_values_are_listed(tmp_path):
    frame, test = traffic(500), traffic(200, 2)
    frame.loc[[3, 400], "c"] = [1e44, -1e300]
    test.loc[5, "d"] = 1e44
    test.loc[[8, 9], "label"] = "=ransom"
    test.loc[10, "label"] = np.nan
    found = Audited(tmp_path, frame, test=test)
    absurd = found.rows("absurd_value")
    assert absurd.score.to_dict() == {3: pytest.approx(1e44), 400: pytest.approx(-1e300)}
    assert list(absurd.suggested) == ["c", "c"]
    assert found.rows("absurd_test_value").suggested.to_dict() == {5: "d"}
    assert found.rows("unseen_label")["class"].to_dict() == {8: "'=ransom", 9: "'=ransom"}
    assert "Training lacks 1 label (=ransom)" in found.text and "3 absurd cells" in found.text


def test_infinite_cells_are_listed(tmp_path):
    frame, test = traffic(500).assign(copy=lambda one: one.a), traffic(200, 2).assign(copy=0)
    frame.loc[2, "label"] = np.nan
    frame.loc[[3, 250, 499], "e"] = [np.inf, 1e44, -np.inf]
    test.loc[5, "d"] = np.inf
    found = Audited(tmp_path, frame[["a", "copy", *"bcde", "label"]],
                    test=test.drop(columns="proto"))
    absurd = found.rows("absurd_value")
    assert absurd.score.to_dict() == {3: np.inf, 250: pytest.approx(1e44), 499: -np.inf}
    assert set(absurd.suggested) == {"e"}
    assert found.rows("absurd_test_value").suggested.to_dict() == {5: "d"}
    assert "1 absurd cell and 3 infinite cells" in found.text


def test_the_verdict_names_leaks_of_every_kind(tmp_path):
    frame = traffic(300)
    found = Audited(tmp_path, frame.assign(q0=frame.label, q1=(frame.label != "normal") * 1,
                                           q2=[f"run{row % 5}.pcap" for row in frame.index]))
    assert "1. Leak: q0, q1 and q2 tell" in found.text


def test_rows_of_one_file_a_class_count_through_the_files(tmp_path):
    frame = traffic(200).sample(400, replace=True, random_state=1).sort_values(
        "label", ignore_index=True)
    for name, rows in frame.groupby("label"):
        rows.drop(columns="label").to_csv(tmp_path / f"{name}.csv", index=False)
    listed = run("audit", tmp_path, "--label-from-file", *QUICK, "--export", "-").stdout
    found = pd.read_csv(io.StringIO(listed)).query("finding == 'duplicate'")
    assert list(found.source_row) == list(frame.index[frame.duplicated()])
    assert list(found["class"]) == list(frame.label[found.source_row])
    assert (frame.iloc[found.source_row].values == frame.iloc[found.other_row].values).all()


@pytest.mark.parametrize("text", ["x,label\n1,a\n2,b\n", "x,label\n" + "1,a\n1,b\n" * 30,
                                  "x,y,label\n" + "1,,a\n2,,b\n2,,a\n3,,b\n" * 30])
def test_files_with_next_to_no_distinct_rows(text, tmp_path):
    (tmp_path / "few.csv").write_text(text)
    listed = run("audit", "few.csv", "--keep", "x", "--test", "few.csv", "--export", "-",
                 "--html", "page.html", cwd=tmp_path, ranks=3).stdout
    findings = pd.read_csv(io.StringIO(listed)).finding
    frame = pd.read_csv(io.StringIO(text))
    assert (findings == "duplicate").sum() == frame.duplicated().sum()
    assert (findings == "also_in_training").sum() == len(frame)


def test_every_check_gives_the_same_on_any_ranks(tmp_path):
    frame = traffic(900).sample(1500, replace=True, random_state=1, ignore_index=True)
    flip(frame, range(0, 1500, 40))
    frame.loc[9, "c"] = 1e44
    frame.assign(ttl=np.where((frame.label == "normal") & (frame.c > 0), 31, 64),
                 src_ip=[f"10.0.0.{row % 23}" for row in frame.index],
                 timestamp=pd.date_range("2020-01-01", periods=1500, freq="s")).to_csv(
        tmp_path / "flows.csv", index=False)
    frame[::3].assign(ttl=64).replace({"worm": "virus"}).to_csv(tmp_path / "later.csv", index=False)
    for name, options, ranks in (("one", ["--threads", 1], None), ("four", [], 4)):
        run("audit", "flows.csv", "--test", "later.csv", *QUICK, *options, "-o", f"{name}.h5",
            "--export", f"{name}.csv", cwd=tmp_path, ranks=ranks)
    assert_same_archives(tmp_path / "one.h5", tmp_path / "four.h5", ["@job"])
    assert (tmp_path / "one.csv").read_text() == (tmp_path / "four.csv").read_text()
    assert len(run_json("report", tmp_path / "one.h5")["audit"]["tests"]) == 4


def test_refusals(synth):
    assert "must end in .csv" in refusal("audit", synth(), "--export", "rows.arff", status=2)
    for command, option in (("audit", "--test"), ("evaluate", "--test"), ("pick", "--from"),
                            ("predict", "--on")):
        assert "only once" in refusal(command, "-", option, "-", status=2)


def test_the_known_faults_of_public_data(data):
    def audit(*arguments):
        return " ".join(run("audit", *arguments, "--trees", 5, "--details").stdout.split())

    nsl = audit(data / "nsl-kdd/KDDTrain+.txt.gz", "--test", data / "nsl-kdd/KDDTest+.txt.gz")
    assert "Training lacks 17 labels" in nsl and ". Drift:" in nsl
    assert "1. Duplicates: 348,4" in audit(data / "kdd99/kddcup.data_10_percent.gz")
    unsw = audit(data / "unsw-nb15/UNSW_NB15_training-set.zip")
    assert "ct_state_ttl = 0, sttl = 31 and dttl = 29 each occur" in unsw
    cic = run_json("audit", data / "cic-ids2017/by-class", "--trees", 5)["audit"]["give_aways"]
    assert {"DoS Hulk", "FTP-Patator", "SSH-Patator", "Portscan"} <= set(cic["class"])
