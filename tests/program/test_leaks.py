"""Leaks are left out by their values, and measurements that mark a class stay and are named."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from conftest import assert_same_archives, run, run_json

CLASSES = np.array(["benign", "flood", "scan", "worm"])
ROWS = 800


def traffic(sort=False, rows=ROWS):
    """Two features that say little, the class as a number, and a generator."""
    draw = np.random.default_rng(1)
    code = draw.choice(4, rows, p=[0.5, 0.3, 0.15, 0.05])
    code = np.sort(code) if sort else code
    frame = pd.DataFrame({"a": draw.normal(code, 3).round(3), "b": draw.integers(0, 9, rows),
                          "label": CLASSES[code]})
    return frame, code, draw


def inspect(frame, *options):
    return run_json("inspect", "-", *options, stdin=frame.to_csv(index=False))


def reasons(results):
    data = results["data"]
    return {name: reason.split(":")[0]
            for name, reason in zip(data["left_out"], data["left_out_reasons"])}


def give_aways(results):
    leaks = results.get("leaks", {})
    names = ("features", "classes", "rules")
    return set(zip(*(leaks.get(f"give_away_{name}", []) for name in names)))


def words(codes):
    return [f"w{code}" for code in codes]


def test_copies_of_the_label_are_left_out_under_any_name():
    frame, code, draw = traffic()
    part = draw.integers(0, 3, ROWS)
    corrected = np.where(np.arange(ROWS) % 50 == 0, draw.integers(0, 4, ROWS), code)
    copies = {
        "finer_text": words(code * 3 + part), "finer_codes": code * 3 + part,
        "sparse_codes": code * 100 + part, "coarser_text": words(code // 2),
        "coarser_codes": np.array([0, 2, 1, 2])[code], "scaled": code / 3,
        "odd_codes": np.array([907, 14, 3001, 14])[code], "attack": (code > 0) * 1,
        "signs": np.where(code > 0, 1, -1), "truth": code == 0, "one_class": (code == 3) * 1,
        "only_there": np.where(code == 2, "x", ""), "stale": CLASSES[corrected],
        "tool": words(np.where(code > 0, 1 + part, 0)), "two": (code > 0) * 2,
        "two_or_four": np.where(code > 0, 4, 2)}
    names = [f"q{at}" for at in range(len(copies))]
    frame = frame.assign(**dict(zip(names, copies.values())))
    for classes in ("raw", "binary"):
        assert reasons(inspect(frame, "--classes", classes)) == dict.fromkeys(
            names, "a second label")
    kept = inspect(frame, "--keep", "q7")
    assert kept["data"]["features"] == ["a", "b", "q7"]
    assert ("q7", "", "1") in give_aways(kept)


def test_a_name_does_not_hide_a_plain_copy():
    frame, code, _ = traffic()
    frame = frame.assign(duration=words(code), bytes=3 - code,
                         service=np.array(["benign", "udp", "tcp", "http"])[code])
    assert inspect(frame)["data"]["features"] == ["a", "b"]


def test_flags_that_together_mark_all_attacks_are_left_out():
    frame, code, draw = traffic()
    part = draw.integers(0, 3, ROWS)
    frame = frame.assign(**{f"q{at}": ((code > 0) & (part == at)) * 1 for at in range(3)},
                         rare=((code > 0) & (frame.b == 0)) * 1)
    assert inspect(frame)["data"]["left_out"] == ["q0", "q1", "q2"]
    assert inspect(frame.drop(columns="q2"))["data"]["left_out"] == []


def test_names_of_captures_are_left_out():
    frame, code, draw = traffic()
    day = np.arange(ROWS) // 200
    frame = frame.assign(
        q0=np.array(["mon", "tue", "wed", "thu"])[day], q1=np.array([44, 3, 17, 9])[day],
        q2=[f"run {run}.pcap" for run in draw.integers(0, 5, ROWS)], q3="data/all.csv",
        q4=words(np.where(code > 0, code, draw.integers(1, 4, ROWS))))
    assert reasons(inspect(frame)) == {f"q{at}": "the name of a capture" for at in range(5)}


def counters(rows):
    frame, code, draw = traffic(sort=True, rows=rows)
    return frame.assign(
        q0=np.arange(rows) + 500, q1=draw.integers(60, 1500, rows).cumsum(),
        q2=frame.groupby("label").cumcount(), q3=draw.exponential(0.1, rows).cumsum().round(4),
        q4=np.arange(rows) // 3, gaps=np.where(np.arange(rows) % 25 == 3, np.nan, np.arange(rows)),
        total_bytes=draw.integers(1, 99, rows).cumsum())


def test_counters_are_left_out_where_the_order_tells_the_class(tmp_path):
    frame = counters(ROWS)
    found = dict.fromkeys(frame.columns[3:], "a counter that rises down the rows")
    assert reasons(inspect(frame)) == found
    for name, rows in frame.groupby("label"):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    assert reasons(run_json("inspect", tmp_path)) == found
    shuffled = frame.assign(label=frame.label.sample(frac=1, random_state=1).values)
    assert reasons(inspect(shuffled)) == {}


def test_any_number_of_ranks_finds_the_same(tmp_path):
    frame = counters(60_000)
    code = np.searchsorted(CLASSES, frame.label)
    frame = frame.assign(q5=words(np.arange(len(frame)) // 7000), q6=(code == 3) * 1,
                         size=frame.b + 100 * (code == 2))
    frame.to_csv(tmp_path / "flows.csv", index=False)
    results = run_json("inspect", tmp_path / "flows.csv", "--threads", 1, "-o", tmp_path / "1.h5")
    assert results["data"]["features"] == ["a", "b", "size"]
    assert give_aways(results) == {("size", "scan", "at least 100")}
    run("inspect", tmp_path / "flows.csv", "-o", tmp_path / "3.h5", ranks=3)
    assert_same_archives(tmp_path / "1.h5", tmp_path / "3.h5")


def test_source_ports_are_known_by_their_values():
    frame, _, draw = traffic()
    hosts = [f"10.0.0.{host}" for host in draw.integers(1, 9, ROWS)]
    register = draw.integers(0, 65536, ROWS)
    beside = frame.assign(r=register, h=hosts, q0=draw.integers(1024, 65536, ROWS),
                          g=hosts[::-1], q1=draw.choice([80, 443], ROWS))
    assert inspect(beside)["data"]["left_out"] == ["h", "q0", "g"]
    alone = frame.assign(r=register, q0=draw.integers(32768, 61000, ROWS))
    assert reasons(inspect(alone)) == {"q0": "a source port"}


def test_measurements_stay_and_are_named():
    frame, code, draw = traffic()
    frame = frame.assign(
        q0=np.where(code > 0, 254, 62), q1=draw.uniform(0, 1, ROWS).round(4) + (code == 2) * 2,
        q2=np.array(["tcp", "icmp", "udp", "udp"])[code], q3=np.array([443, 80, 22, 445])[code],
        q4=np.where(code == 3, 1500, 0), dst_port=np.array([7, 9000, 9001, 9002])[code],
        syn_count=(code == 1) * 1, q5=(code > 0) * 6, q6=(code == 2) * 3, packets=(code > 0) * 2)
    results = inspect(frame)
    assert results["data"]["left_out"] == []
    low = frame.q1[code == 2].min()
    assert {("q0", "", "254"), ("q1", "scan", f"at least {low}"), ("q2", "flood", "icmp"),
            ("q3", "worm", "445"), ("syn_count", "flood", "1")} <= give_aways(results)


def test_features_that_fit_only_a_sample_hide_none_that_marks_a_rare_class():
    frame, _, draw = traffic(rows=60_000)
    frame.loc[:19, "label"] = "rare"
    for at in range(6):
        frame[f"q{at}"] = 5 * ((frame.index < 20) | (frame.index % 9_000 == 100 + at))
    frame["last"] = np.where(frame.index < 20, 7, draw.integers(0, 3, len(frame)))
    assert give_aways(inspect(frame)) == {("last", "rare", "7")}


def test_rows_sorted_by_a_measurement_keep_it():
    frame, code, draw = traffic()
    frame = frame.assign(duration=draw.normal(code, 0.3).round(4),
                         q0=draw.poisson(code * 20) * draw.integers(0, 2, ROWS))
    frame["q1"] = np.where(frame.index % 50 == 0, np.nan, np.exp(3 * draw.normal(code)).round(4))
    for column in ("duration", "q0", "q1"):
        assert inspect(frame.sort_values(column))["data"]["left_out"] == []


def test_a_few_rows_prove_nothing():
    frame, code, _ = traffic(rows=100)
    assert 0 < (code == 3).sum() < 10
    results = inspect(frame.assign(q0=(code == 3) * 1, q1=np.where(code == 3, "x", "y")))
    assert results["data"]["left_out"] == [] and "leaks" not in results


def test_the_best_range_is_the_one_that_trying_all_finds():
    frame, code, draw = traffic(rows=3000)
    size = np.where(code == 1, draw.normal(60, 6, 3000), draw.choice([20, 100], 3000))
    size = (size + draw.normal(0, 6, 3000)).round()
    ends = np.unique(size[code == 1])
    best = max(((size >= low) & (size <= high) for low in ends[:20] for high in ends[-20:]),
               key=lambda taken: (taken & (code == 1)).sum() / (taken.sum() + (code == 1).sum()))
    leaks = inspect(frame.assign(size=size))["leaks"]
    assert leaks["give_away_classes"] == ["flood"]
    assert leaks["give_away_f1"] == [pytest.approx(f1_score(code == 1, best))]
    assert leaks["give_away_f1"][0] < 1


@pytest.mark.parametrize("command", [
    "inspect", "rank", "reduce", "evaluate --holdout 30% --classifier naive-bayes",
    "curve --classifier naive-bayes", "compare --holdout 30%", "pick -n 5 --from {0} --export {1}",
    "predict --classifier naive-bayes --on {0} --export {1}"])
def test_every_short_answer_names_the_feature_and_its_class(command, tmp_path):
    frame, code, draw = traffic()
    frame = frame.assign(q0=draw.uniform(0, 1, ROWS).round(3) + (code > 0) * 2, q1=words(code),
                         q2=np.where(code == 2, 1500, frame.b))
    frame.to_csv(tmp_path / "flows.csv", index=False)
    frame.assign(a=frame.a + 1).drop(columns="label").to_csv(tmp_path / "new.csv", index=False)
    name, *options = command.format(tmp_path / "new.csv", tmp_path / "out.csv").split()
    answer = " ".join(run(name, tmp_path / "flows.csv", *options).stdout.split())
    assert "marks a class: q0 (all attacks) and q2 (scan)." in answer
    assert "Left out the column q1." in answer and "No single feature" not in answer


def test_inspect_sees_attacks_parted_by_many_values():
    frame, code, draw = traffic()
    frame = frame.assign(q0=100 + 14 * draw.integers(0, 30, ROWS) + 7 * (code > 0))
    answer = " ".join(run("inspect", "-", stdin=frame.to_csv(index=False)).stdout.split())
    assert "tells nearly all attacks from normal rows: q0." in answer


def test_a_batch_hides_no_leak_and_shows_none(tmp_path):
    frame = counters(ROWS)
    frame = frame.assign(q5=frame.label.str.upper() + "!")
    frame.to_csv(tmp_path / "flows.csv", index=False)
    pool = frame.assign(a=frame.a + 1)
    pool.to_csv(tmp_path / "pool.csv", index=False)
    run("pick", tmp_path / "flows.csv", "--from", tmp_path / "pool.csv", "-n", 60, "--export",
        tmp_path / "batch.csv")
    batch = pd.read_csv(tmp_path / "batch.csv")
    assert batch.q5.isna().all()
    batch.assign(label=pool.label[batch.source_row].values).sample(frac=1, random_state=1).to_csv(
        tmp_path / "batch.csv", index=False)
    results = run_json("inspect", tmp_path / "flows.csv", tmp_path / "batch.csv")
    assert results["data"]["features"] == ["a", "b"]


@pytest.mark.parametrize("name", ["nsl-kdd/KDDTest+.txt.gz", "kdd99/corrected.gz"])
def test_kdd_keeps_its_features_where_no_name_or_word_tells(name, data):
    frame = pd.read_csv(data / name, header=None, usecols=range(42), nrows=60_000)
    for column in (1, 2, 3):
        frame[column] = words(pd.factorize(frame[column])[0])
    frame.columns = [*(f"q{at}" for at in range(41)), "label"]
    assert all(reason.startswith("a copy of q") for reason in reasons(inspect(frame)).values())
