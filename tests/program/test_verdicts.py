"""What the answers of curves and forecasts claim, and what they admit."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from conftest import run, run_json

QUICK = ["--classifier", "naive-bayes", "--sizes", "10%:90%:20%", "--repeats", 2]
DOUBLING = [100, 200, 400, 800, 1600, 3200]
COUNTED = "size,series,score,train_count,test_count"


def words(*arguments):
    return " ".join(run(*arguments).stdout.split())


def table_of(printed):
    """The short answer's table: each class's cells by their headings, in the order shown."""
    header, *rows = (re.split(r"  +", line) for line in printed.split("\n\n")[1].splitlines())
    return {cells[0]: dict(zip(header, cells)) for cells in rows}


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def numbers(text):
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", text)]


@pytest.fixture
def answer(tmp_path):
    def ask(scores, *options):
        points = write(tmp_path / "p.csv", "size,score", zip(DOUBLING, scores))
        return words("forecast", points, *options)
    return ask


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """Every scan comes from one host, and the classes are easy to tell apart."""
    random = np.random.default_rng(1)
    rows = [("attacker" if at % 3 == 2 else f"h{at % 20}", at, random.normal(8 * (at % 3)),
             ["normal", "dos", "scan"][at % 3]) for at in range(900)]
    return write(tmp_path_factory.mktemp("hosts") / "h.csv", "host,t,a,label", rows)


def test_the_table_has_the_archives_numbers_with_the_worst_class_first(synth):
    command = ["curve", synth(), *QUICK]
    printed, results = run(*command).stdout, run_json(*command)
    table, forecast = table_of(printed), results["forecast"]
    classes = forecast["series"][:-3]
    assert list(table)[-1] == "macro average"
    assert list(table)[:-1] == sorted(classes, key=lambda c: forecast["current"][classes.index(c)])
    for at, name in enumerate(classes):
        now, lower, upper = map(float, re.findall(r"[\d.]+", table[name]["F1 now"]))
        assert now == pytest.approx(forecast["current"][at], abs=5e-4)
        assert 0 <= forecast["current_lower"][at] - lower < 0.01
        assert 0 <= upper - forecast["current_upper"][at] < 0.01
        assert numbers(table[name]["rows"]) == [results["points"]["available"][at]]
        assert float(table[name]["10x"].lstrip("~").split()[0]) == pytest.approx(
            forecast["estimate"][1][at], abs=5e-3)
    assert re.match(r"F1 with naive-bayes, now \([\d,]+ distinct rows in all\)", printed)
    assert "--details" in printed.splitlines()[-1] and "Backtest" not in printed


def test_hundreds_of_classes_fit_a_screen(tmp_path):
    rows = [(size, f"Web Attack - Brute Force Against The WWW Login Form - Attempt {n}",
             0.99 - (1 + n / 100) * size ** -0.4, 20, 500) for size in DOUBLING for n in range(200)]
    command = ["forecast", write(tmp_path / "p.csv", COUNTED, rows), "--target", 0.95]
    printed = run(*command).stdout
    assert len(printed.splitlines()) <= 32 and max(map(len, printed.splitlines())) <= 100
    *worst, others = table_of(printed)
    assert [numbers(name)[-1] for name in worst] == list(range(199, 183, -1))
    assert others == "and 184 more classes"
    whole = run(*command, "--details").stdout.split("Every class\n")[1].split("\n\n")[0]
    assert re.findall(r"Attempt (\d+)", whole) == [str(n) for n in range(199, -1, -1)]


def test_a_forecast_that_loses_a_wide_interval_is_marked(tmp_path):
    rows = [(size, f"{name} attack that has a name as long as this one", 0.95 - size ** -0.5, 50,
             tested) for size in DOUBLING for name, tested in (("rare", 4), ("common", 50_000))]
    printed = run("forecast", write(tmp_path / "p.csv", COUNTED, rows)).stdout
    marked = {name.split()[0]: "~" in row["10x"] for name, row in table_of(printed).items()}
    assert marked == {"rare": True, "common": False}
    assert "~ marks a rough forecast" in " ".join(printed.split())


def test_the_cic_files_fit_a_screen_and_show_later_traffic(data, tmp_path):
    """The forest is small, to be quick. Its answer has the same lines as the default's."""
    first = run("curve", data / "cic-ids2017/by-class", "--trees", 10, "--sizes", "5%,20%,40%,80%",
                "--repeats", 2, "-o", tmp_path / "c.h5")
    again = run("forecast", tmp_path / "c.h5", "--target", 0.95)
    for result in (first, again):
        lines = (result.stdout + result.stderr).splitlines()
        assert len(lines) <= 40 and max(map(len, lines)) <= 100
    table = table_of(again.stdout)
    slowloris = table["DoS Slowloris"]
    assert float(slowloris["F1 now"].split()[0]) > 0.99 and float(slowloris["later"]) < 0.95
    assert slowloris["verdict for 0.95"] == "reached, but fails later"
    assert re.fullmatch(r"needs \d+ test rows", table["Heartbleed"]["verdict for 0.95"])


def test_rows_needed_are_a_range_of_two_digits(tmp_path):
    rows = [(size, "a", 1 - 2 * size ** -0.4, size // 4, 100_000) for size in DOUBLING]
    command = ["forecast", write(tmp_path / "p.csv", COUNTED, rows),
               "--target", round(1 - 2 * 12_345 ** -0.4, 4)]
    printed, need = run(*command).stdout, run_json(*command)["forecast"]["targets"]
    own = numbers(list(table_of(printed)["a"].values())[-1])
    said = re.search(r"0.\d+, a needs (.*) rows of its own \(it has 800\).* takes (.*) rows in all",
                     " ".join(printed.split()))
    assert numbers(said[1]) == own
    for (lower, upper), share in ((own, 0.25), (numbers(said[2]), 1)):
        assert 0.9 < lower / (share * need["rows_lower"][0]) <= 1
        assert 1 <= upper / (share * need["rows_upper"][0]) < 1.1
        assert lower < share * 12_345 < upper
        assert len(str(lower).rstrip("0")) <= 2 and len(str(upper).rstrip("0")) <= 2
    details = words(*command, "--details")
    assert re.search(r"a training rows: have 800, need [\d,]+ to [\d,]+, still to collect [\d,]+ "
                     r"to [\d,]+; 100,000 more are held out for testing", details)


@pytest.mark.parametrize("target", [0.3, 0.95])
def test_a_verdict_takes_enough_test_rows(tmp_path, target):
    """Every class scores 1, and the count that the answer asks for is just enough."""
    enough = next(rows for rows in range(20, 99) if stats.binomtest(rows, rows).proportion_ci(
        0.9, "wilson").low >= target)
    rows = [(size, f"c{tested}", 1, size // 10, tested)
            for size in DOUBLING for tested in (3, enough - 1, enough)]
    command = ["forecast", write(tmp_path / "p.csv", COUNTED, rows), "--target", target]
    needs = run_json(*command)["forecast"]["targets"]
    assert [verdict == "reached" for verdict in needs["verdict"]] == [False, False, True]
    assert needs["test_rows_needed"] == [enough] * 3
    verdicts = [row[f"verdict for {target}"] for row in table_of(run(*command).stdout).values()]
    assert verdicts == [f"needs {enough} test rows"] * 2 + ["reached"]
    assert f"for a verdict: c3 has 3 and c{enough - 1} has {enough - 1}." in words(*command)


def test_no_verdict_contradicts_the_interval_beside_it(synth):
    """Each target lies just inside the interval of its class's present score."""
    for split in ([], ["--holdout", "30%", "--sizes", "20%:100%:20%"]):
        command = ["curve", synth(), *QUICK[:2], *(split or QUICK[2:4]), *QUICK[4:]]
        forecast = run_json(*command)["forecast"]
        for end, step in (("current_lower", 1e-4), ("current_upper", -1e-4)):
            targets = ",".join(f"{name}={min(max(score + step, 1e-4), 1):.5f}"
                               for name, score in zip(forecast["series"], forecast[end]))
            for row in table_of(run(*command, "--target", targets).stdout).values():
                *_, verdict = row.values()
                assert not re.match("reached|levels off|may never|unlikely", verdict), row


def test_a_range_starts_at_the_first_size_that_may_be_enough(tmp_path):
    """The means stay under the target, but with 100 test rows their intervals do not."""
    scores = [0.5, 0.7, 0.8, 0.87, 0.88, 0.89]
    rows = [(size, "a", score, size // 4, 100) for size, score in zip(DOUBLING, scores)]
    tops = [stats.binomtest(round(100 * score), 100).proportion_ci(0.9, "wilson").high
            for score in scores]
    assert tops[2] < 0.9 < tops[3]
    needs = run_json("forecast", write(tmp_path / "p.csv", COUNTED, rows),
                     "--target", 0.9)["forecast"]["targets"]
    assert DOUBLING[2] < needs["rows_lower"][0] < DOUBLING[3]


def test_two_sentences_follow_the_table_and_warnings_are_kept(tmp_path):
    curves = {"met": lambda size: 0.99, "open": lambda size: 0.9, "flat": lambda size: 0.6,
              "rising": lambda size: 1 - 4 * size ** -0.4, "falling": lambda size: size ** -0.05}
    rows = [(size, name, curve(size), size // 8, 100_000)
            for size in DOUBLING for name, curve in curves.items()]
    points = write(tmp_path / "p.csv", COUNTED, rows)
    printed = run("forecast", points, "--target", "0.9,0.9").stdout
    prose, notes = " ".join(printed.split("\n\n")[2].split()).split(" - ", 1)
    tally, needed = prose.split(". ")
    assert tally == "1 of the 5 classes has reached 0.9; for open it is too early to tell"
    assert needed.startswith("To reach 0.9, rising needs")
    assert notes.startswith("The curve of falling falls")


@pytest.mark.parametrize("other, said", [
    (0.93, "It is too early to tell whether any target is met."),
    (0.3, "Neither class is known to have reached 0.9; for a it is too early to tell."),
])
def test_a_score_above_its_target_is_not_said_to_miss_it(tmp_path, other, said):
    rows = [(size, name, score, size // 2, 50)
            for size in DOUBLING for name, score in (("a", 0.93), ("b", other))]
    assert said in words("forecast", write(tmp_path / "p.csv", COUNTED, rows), "--target", 0.9)


def test_one_size_is_too_few_even_if_it_meets_the_target(answer):
    assert "too few sizes to tell" in answer([0.95], "--target", 0.9)


def test_the_macro_average_counts_a_class_that_a_trial_does_not_test(tmp_path):
    """The large samples mostly hold the only row of the last two classes."""
    random = np.random.default_rng(1)
    labels = ["normal", "dos"] * 100 + ["x", "y"]
    data = write(tmp_path / "d.csv", "a,label",
                 [(random.normal(9 * (label == "dos")), label) for label in labels])
    results = run_json("curve", data, *QUICK[:2], "--sizes", "10%,30%,60%,98%", "--repeats", 4)
    assert None in np.array(results["curve"]["f_measure"])[-1, :, :4]
    means = np.array(results["points"]["mean"], float)
    assert means[:, -2] == pytest.approx(np.nansum(means[:, :4], axis=1) / 4)
    assert results["forecast"]["current"][-2] == pytest.approx(0.5, abs=0.03)
    assert results["forecast"]["test_rows"][2:4] == [1, 1]


def test_an_average_falls_only_if_a_class_does(tmp_path):
    rows = [(size, name, 0.52 - at / 200, "" if name == "macro" else 100)
            for at, size in enumerate(DOUBLING) for name in ("a", "b", "macro")]
    points = write(tmp_path / "p.csv", "size,series,score,test_count", rows)
    assert "falls with more rows" not in words("forecast", points)


def test_a_rising_curve_does_not_level_off(answer):
    text = answer([size / 8000 for size in DOUBLING], "--target", 0.95, "--details")
    assert "levels off" not in text and "more rows alone are not" not in text
    assert re.search(r"needs (at least )?\d+,\d00 ", text)


def test_a_level_never_rounds_to_its_target(answer):
    assert re.search(r"levels off near 0.8\d ", answer([0.8] * 6, "--target", 0.99, "--at", "2x"))
    assert "near 0.99 " not in answer([0.9897] * 6, "--target", 0.99)


def test_a_falling_curve_is_named(answer):
    falling = [0.95, 0.92, 0.89, 0.86, 0.83, 0.8]
    said = "The curve of the model falls, from 0.950 at 100 rows in all to 0.800 at 3,200;"
    for options, verdict in (([], "falls with more rows"),
                             (["--target", 0.7], "reached, but falls"),
                             (["--target", 0.9], "falls with more rows")):
        text = answer(falling, *options)
        assert verdict in text and said in text
    assert "falls" not in answer([0.8135, 0.8074, 0.8011, 0.8095, 0.804, 0.8023])


def test_one_noisy_mean_is_too_close_to_call(answer):
    noisy = [0.8135, 0.8074, 0.8011, 0.8095, 0.804, 0.8123]
    assert "too close to call" in answer(noisy, "--target", 0.812)


def test_later_traffic_stands_beside_the_random_split(tmp_path):
    """The latest quarter of one attack moves to where no earlier row lies."""
    random = np.random.default_rng(1)
    centres = {"normal": 0, "steady": 10, "moving": 20}
    rows = [(f"2017-07-07 09:{at // 60:02}:{at % 60:02}",
             random.normal(-10 if name == "moving" and at > 1350 else centres[name]), name)
            for at, name in enumerate(list(centres) * 600)]
    data = write(tmp_path / "d.csv", "Timestamp,a,label", rows)
    printed = run("curve", data, "--classifier", "knn", *QUICK[2:], "--target", 0.9).stdout
    table = table_of(printed)
    assert float(table["moving"]["later"]) < 0.5 < 0.99 < float(table["steady"]["later"])
    assert table["moving"]["verdict for 0.9"] == "reached, but fails later"
    assert table["steady"]["verdict for 0.9"] == "reached"
    assert re.search(r"On later traffic, moving drops to 0\.\d\d.*will not mend that",
                     " ".join(printed.split()))


def test_later_traffic_is_named_where_it_misses_the_target(tmp_path):
    """A rare attack is lost whole on later traffic, and a common one in part."""
    random = np.random.default_rng(1)
    classes = (("normal", 1000, 0, 1000), ("common", 1000, 10, 950), ("rare", 20, 20, 14))
    rows = [(f"2017-07-07 09:{at * 59 // count:02}:00",
             random.normal(centre if at < moves_at else -2 * centre), name)
            for name, count, centre, moves_at in classes for at in range(count)]
    command = ["curve", write(tmp_path / "d.csv", "Timestamp,a,label", rows), "--classifier", "knn",
               "--sizes", "30%,60%,80%", "--repeats", 5]
    assert re.search(r"later traffic, rare drops to 0\.00.* common to", words(*command))
    assert re.search(r"later traffic, rare drops to 0\.00;", words(*command, "--target", 0.8))


def test_a_new_attack_in_a_known_family_is_not_met_with_more_rows(tmp_path):
    random = np.random.default_rng(1)
    centres = {"normal": 0, "flood": 10, "sweep": 20, "stealth": 0}
    for name, labels in (("train", list(centres)[:3]), ("test", list(centres))):
        write(tmp_path / f"{name}.csv", "a,label",
              [(random.normal(centres[label]), label) for label in labels * 300])
    write(tmp_path / "map.csv", "label,class",
          [("normal", "normal"), ("flood", "DoS"), ("stealth", "DoS"), ("sweep", "Probe")])
    command = ["curve", tmp_path / "train.csv", "--test", tmp_path / "test.csv", *QUICK,
               "--classes", tmp_path / "map.csv"]
    for options in ([], ["--target", 0.95]):
        printed = run(*command, *options).stdout
        verdicts = {name: list(row.values())[-1] for name, row in table_of(printed).items()}
        assert verdicts["DoS"] == "training lacks attacks" != verdicts["Probe"]
        assert verdicts["normal"] == "new attacks pass for it"
        assert "not be enough for DoS: 50% of its test rows are" in " ".join(printed.split())
    results = run_json(*command, "--target", "DoS=0.95")["forecast"]
    assert results["targets"]["to_collect"] == [None]
    # Half of the family is missed, so its F1 can be 2/3 at best.
    assert results["unseen_loss"][results["series"].index("DoS")] == pytest.approx(1 / 3)


def test_kddtest_needs_other_attacks_and_not_more_rows(data):
    text = words("curve", data / "nsl-kdd/KDDTrain+.txt.gz", "--test",
                 data / "nsl-kdd/KDDTest+.txt.gz", *QUICK, "--target", 0.95, "--details")
    assert re.search(r"not be enough for [^:]*DoS[^:]*: [^.]* attacks that training lacks", text)
    assert "to collect" not in text


def test_the_answer_says_when_head_cut_the_input(synth):
    assert "--head cut the input" in words("curve", synth(), *QUICK, "--head", 2999)
    assert "--head" not in words("curve", synth(), *QUICK, "--head", 3000)


def test_recall_at_a_false_positive_rate_has_no_normal_line(synth):
    printed = run("curve", synth(), *QUICK, "--metric", "recall-at-fpr", "--fpr", "2%").stdout
    assert printed.startswith("Recall at 2% FPR with naive-bayes")
    assert "Normal" not in table_of(printed) and "recall now" in table_of(printed)["DoS"]


def test_a_class_that_is_never_tested_is_named(hosts):
    split = [hosts, "--drop", "t", "--group-by", "host", "--holdout", "30%"]
    text = words("curve", *split, *QUICK, "--target", "macro=0.9,scan=0.9")
    assert "The averages leave out scan (never tested)." in text
    assert re.search(r"scan \d+ - - - 0.9 never tested macro average .* met by tested", text)
    assert "never tested" in words("curve", *split, *QUICK)
    assert "Never tested, and so left out of the averages: scan." in words(
        "evaluate", *split, *QUICK[:2], "--details")


def test_rows_that_are_held_out_are_counted(synth):
    results = run_json("curve", synth(), "--grow", "Probe", *QUICK, "--target", "Probe=0.99",
                       "--duplicates", "keep")
    targets, data = results["forecast"]["targets"], results["data"]
    assert targets["held_out"][0] > 0
    assert (targets["have"][0] + targets["held_out"][0]
            == data["class_counts"][data["classes"].index("Probe")])


@pytest.mark.parametrize("options, said", [
    ([], "the rows that it did not draw"),
    (["--test", "h.csv", "--duplicates", "keep"], "the same 900 rows, from h.csv"),
    (["--holdout", "20%"], "the same 180 rows, which are held out (20% asked for): a random"),
    (["--order-by", "t"], "later rows by 't'"),
    (["--group-by", "host"], "unseen groups of 'host'"),
    (["--sampling", "stratified"], "Samples are stratified"),
    (["--rebalance", "under"], "rebalanced by undersampling"),
    (["--discretize", "whole"], "They saw the test rows"),
])
def test_the_archive_says_how_it_was_tested(hosts, tmp_path, monkeypatch, options, said):
    monkeypatch.chdir(hosts.parent)
    assert said in words("curve", hosts, *QUICK, *options, "-o", tmp_path / "c.h5", "--details")
    assert said in words("forecast", tmp_path / "c.h5", "-o", tmp_path / "f.h5", "--details")
    assert said in words("report", tmp_path / "f.h5", "--details")


def test_a_comparison_names_a_class_that_has_no_test_rows(synth, tmp_path):
    lines = synth(1000, 2).read_text().splitlines(keepends=True)
    (tmp_path / "test.csv").write_text("".join(line for line in lines if "U2R" not in line))
    text = words("compare", synth(), "--test", tmp_path / "test.csv", "-k", 2, "--details")
    assert "Never tested, and so left out of the averages: U2R." in text


def test_an_interval_that_says_nothing_is_marked(tmp_path):
    rows = [(size, name, 0.5 + sign * spread, size // 2) for size in DOUBLING for sign in (-1, 1)
            for name, spread in (("noisy", 0.45), ("steady", 0.001))]
    text = words("forecast", write(tmp_path / "p.csv", "size,series,score,train_count", rows),
                 "--html", tmp_path / "page.html", "--details")
    assert "noisy ?" in text and "steady ?" not in text
    page = (tmp_path / "page.html").read_text()
    assert ">noisy ?</text>" in page and ">steady</text>" in page
    assert text.count("too noisy to tell") == 1


@pytest.mark.parametrize("classes, total", [(["rare"], 3200), (["rare", "common"], 4000)])
def test_a_total_comes_only_from_all_the_classes(tmp_path, classes, total):
    percent = {"rare": 10, "common": 90}
    rows = [(size, name, 0.5, size * percent[name] // 100, (4000 - size) * percent[name] // 100)
            for size in DOUBLING for name in classes]
    points = write(tmp_path / "p.csv", "size,series,score,train_count,test_count", rows)
    assert run_json("forecast", points)["forecast"]["sizes"] == [2 * total, 10 * total]
    said = "now (the largest size, 3,200 rows)" in words("forecast", points)
    assert said == (total == 3200)


@pytest.mark.parametrize("rows, classes", [(500, 2), (1000, 3)])
def test_more_random_labels_are_not_said_to_help(tmp_path, rows, classes):
    random = np.random.default_rng(rows)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(4), columns=list("abcd"))
    frame["label"] = random.choice(["normal", "dos", "probe"][:classes], rows)
    frame.to_csv(tmp_path / "a.csv", index=False)
    answer = run("curve", tmp_path / "a.csv", "--trees", 20).stdout
    assert "no clear rise so far" in answer and "should help" not in answer


@pytest.mark.parametrize("scores", [{100: 0.55, 1000: 0.7, 10_000: 0.8, 100_000: 0.86},
                                    {1000: 0.6, 2000: 0.7, 4000: 0.78}])
def test_a_rise_is_believed_without_repeats(tmp_path, scores):
    pd.DataFrame(scores.items(), columns=["size", "score"]).to_csv(tmp_path / "a.csv", index=False)
    assert "more rows should help" in words("forecast", tmp_path / "a.csv")
