"""reduce and apply, checked against pandas and against each other."""

import io
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, assert_same_archives, refusal, run, run_json, texts

WEKA = Path("/usr/share/java/weka.jar")


def make_flows(rows, seed):
    random = np.random.default_rng(seed)
    label = random.choice(3, rows, p=[0.6, 0.35, 0.05])
    flows = pd.DataFrame({
        "bytes/s": np.round(np.exp(random.normal(3 + 2 * label, 1.5))),
        "noise": random.integers(0, 2, rows),
        "service": np.array(["http", "a,b", "dns", "ssh", "ftp"])[label + random.choice(3, rows)],
        "rate": np.round(random.normal(label, 0.7), 1) + 0.0,  # No negative zero.
        "static": random.integers(0, 3, rows),
        "class": np.array(["normal", "dos", "probe"])[label]})
    for name in "service", "rate":
        flows.loc[random.random(rows) < 0.03, name] = np.nan
    return flows


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flows")
    make_flows(3000, 1).to_csv(folder / "train.csv", index=False)
    make_flows(1000, 2).to_csv(folder / "test.csv", index=False)
    run("reduce", folder / "train.csv", "-k", 6, "-o", folder / "r.h5",
        "--export", folder / "r.csv")
    return folder


def bin_with_pandas(flows, archive):
    with h5py.File(archive) as file:
        group = file["reduction"]
        kept = zip(texts(group["features"]), texts(group["scales"]), group["edges"][:])
        binned = pd.DataFrame(index=flows.index)
        for name, scale, edges in kept:
            if scale == "nominal":
                binned[name] = flows[name]
            else:
                limits = [-np.inf, *edges[np.isfinite(edges)], np.inf]
                binned[f"{name}_bin"] = pd.cut(flows[name], limits, labels=False)
    return binned.join(flows.filter(["class"]))


def row_texts(rows):
    numbers = dict.fromkeys(rows.select_dtypes("number"), float)
    return rows.astype(numbers).astype(str).agg("|".join, axis=1)


def weigh(rows):
    weights = rows.get("sample_weight", pd.Series(1, rows.index))
    keys = row_texts(rows.drop(columns="sample_weight", errors="ignore"))
    return weights.groupby(keys).sum().to_dict()


def test_the_rows_are_those_that_pandas_bins_and_merges(files):
    reduced = pd.read_csv(files / "r.csv")
    assert list(reduced) == ["bytes/s_bin", "service", "rate_bin", "sample_weight", "class"]
    expected = weigh(bin_with_pandas(make_flows(3000, 1), files / "r.h5"))
    assert weigh(reduced) == expected
    assert len(reduced) == len(expected)


def test_the_archive_holds_the_exported_rows_and_their_conflicts(files):
    reduced = pd.read_csv(files / "r.csv")
    with h5py.File(files / "r.h5") as file:
        group = file["reduction"]
        codes, classes = group["codes"][:], texts(group["classes"])
        assert texts(group["scales"]) == ["asinh", "nominal", "linear"]
        assert list(codes[:, 0]) == list(reduced["bytes/s_bin"])
        assert list(codes[:, 2]) == list(reduced["rate_bin"].fillna(-1))
        values = np.array([*texts(group["values"]), ""])
        assert list(values[codes[:, 1]]) == list(reduced["service"].fillna(""))
        assert [classes[label] for label in group["labels"][:]] == list(reduced["class"])
        assert list(group["weights"][:]) == list(reduced["sample_weight"])

        by_class = reduced.assign(clash=reduced.iloc[:, :3].duplicated(keep=False)).groupby("class")
        assert list(group["rows_before"][:]) == list(by_class["sample_weight"].sum()[classes])
        assert list(group["rows_after"][:]) == list(by_class.size()[classes])
        assert list(group["conflicting_after"][:]) == list(by_class["clash"].sum()[classes])


@pytest.mark.parametrize("options", [[], ["--originals", "--condense"]])
def test_ranks_and_row_order_change_nothing(files, tmp_path, options):
    make_flows(3000, 1).sample(frac=1, random_state=1).to_csv(tmp_path / "mixed.csv", index=False)
    for ranks in 1, 2, 3, 7:
        run("reduce", files / "train.csv" if ranks == 1 else tmp_path / "mixed.csv", *options,
            "--test", files / "test.csv", "--classifier", "forest,knn", "--trees", 5,
            "-o", tmp_path / f"{ranks}.h5", "--export", tmp_path / f"{ranks}.csv", ranks=ranks)
        assert_same_archives(tmp_path / "1.h5", tmp_path / f"{ranks}.h5", ["@job", "data/input"])
        assert (tmp_path / f"{ranks}.csv").read_text() == (tmp_path / "1.csv").read_text()


def test_more_ranks_than_rows(tmp_path):
    (tmp_path / "few.csv").write_text("x,class\n1,a\n1,a\n2,a\n9,b\n")
    result = run("reduce", tmp_path / "few.csv", "-k", 2, "--export", "-", ranks=7)
    assert sorted(result.stdout.splitlines()) == ["0,3,a", "1,1,b", "x_bin,sample_weight,class"]


@pytest.mark.parametrize("options, ending", [
    ([], "csv"), ([], "arff"), (["--no-weights"], "csv.gz"), (["--originals"], "csv"),
    (["--condense"], "csv"), (["--auto", "--max-rows", 5], "csv")])
def test_evaluating_the_exports_gives_the_reported_figures(files, tmp_path, options, ending):
    classifiers = ["--classifier", "knn,naive-bayes,svm,forest,xgboost", "--trees", 10]
    small, applied = tmp_path / f"small.{ending}", tmp_path / f"applied.{ending}"
    reported = run_json("reduce", files / "train.csv", "--test", files / "test.csv", "-k", 6,
                        *options, *classifiers, "-o", tmp_path / "r.h5", "--export", small)
    run("apply", tmp_path / "r.h5", files / "test.csv", "--export", applied)
    again = run_json("evaluate", small, "--test", applied, *classifiers)
    for name, evaluation in again["evaluation"].items():
        assert reported["evaluation"][name]["confusion"] == evaluation["confusion"], name


@pytest.mark.parametrize("options, ending", [([], "csv"), ([], "arff"), (["--originals"], "csv")])
def test_a_categorical_port_stays_categorical(tmp_path, options, ending):
    random = np.random.default_rng(1)
    for name, ports in ("train", np.arange(0, 400, 10)), ("test", np.arange(0, 400, 5)):
        port = random.choice(ports, 800)
        is_attack = (port % 30 == 0) ^ (random.random(len(port)) < 0.05)
        pd.DataFrame({"Dst Port": port, "size": np.round(random.normal(is_attack), 1),
                      "Label": np.where(is_attack, "attack", "BENIGN")}).to_csv(
                          tmp_path / f"{name}.csv", index=False)
    small, applied = tmp_path / f"small.{ending}", tmp_path / f"applied.{ending}"
    reported = run_json("reduce", tmp_path / "train.csv", "--test", tmp_path / "test.csv", *options,
                        "--nominal", "Dst Port", "--classifier", "knn,svm", "-o", tmp_path / "r.h5",
                        "--export", small)
    assert "Dst Port" in reported["reduction"]["features"]
    run("apply", tmp_path / "r.h5", tmp_path / "test.csv", "--export", applied)
    again = run_json("evaluate", small, "--test", applied, "--classifier", "knn,svm")
    for name, evaluation in again["evaluation"].items():
        assert reported["evaluation"][name]["confusion"] == evaluation["confusion"], name
    if ending == "csv":
        assert "Dst Port__30" in pd.get_dummies(pd.read_csv(small))


def follow_recipe(classifier):
    recipes = re.findall(r"```python\n(.*?)```", (ROOT / "docs/reduction.md").read_text(), re.S)
    names = {}
    exec(dict(zip(["forest", "knn"], recipes, strict=True))[classifier], names)
    return names["predicted"]


def check_recipe(folder, monkeypatch, training, test, classifier, options):
    """The manual's code must score on the test rows what `reduce` reported."""
    monkeypatch.chdir(folder)
    reported = run_json("reduce", training, "--test", test, "--classifier", classifier, *options,
                        "-o", "hdr.h5", "--export", "small.csv")["evaluation"][classifier]
    run("apply", "hdr.h5", test, "--export", "binned.csv")
    truth, predicted = pd.read_csv("binned.csv")["class"], follow_recipe(classifier)
    # Two forests differ by their random choices, and two searches for neighbours by their ties.
    close = 0.015 if classifier == "forest" else 0.003
    assert np.mean(predicted == truth) == pytest.approx(reported["accuracy"], abs=close)
    normal = reported["classes"][0]
    assert np.mean(predicted[truth == normal] != normal) == pytest.approx(
        reported["false_positive_rate"], abs=close)


RECIPES = [("forest", []), ("knn", []), ("knn", ["--auto"]), ("knn", ["--condense", "--originals"])]


@pytest.mark.parametrize("classifier, options", RECIPES)
def test_the_manuals_recipes(synth, tmp_path, monkeypatch, classifier, options):
    check_recipe(tmp_path, monkeypatch, synth(3000), synth(2000, seed=2), classifier, options)


@pytest.mark.parametrize("classifier, options", RECIPES[:3])
def test_the_manuals_recipes_on_nsl_kdd(data, tmp_path, monkeypatch, classifier, options):
    flows = pd.read_csv(data / "nsl-kdd/KDDTrain+.txt.gz", header=None, nrows=10_000)
    for name, part in ("train", flows[:6000]), ("test", flows[6000:]):
        part.to_csv(tmp_path / f"{name}.csv", index=False, header=False)
    check_recipe(tmp_path, monkeypatch, "train.csv", "test.csv", classifier, options)


def test_the_recipes_take_missing_cells(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.csv").write_text((files / "r.csv").read_text())
    run("apply", files / "r.h5", files / "test.csv", "--export", "binned.csv")
    reported = run_json("evaluate", "small.csv", "--test", "binned.csv",
                        "--classifier", "forest,knn")["evaluation"]
    for classifier in reported:
        accuracy = np.mean(follow_recipe(classifier) == pd.read_csv("binned.csv")["class"])
        assert accuracy == pytest.approx(reported[classifier]["accuracy"], abs=0.02)


def test_the_table_has_evaluate_for_all_rows_and_two_controls_of_the_same_size(files):
    split = [files / "train.csv", "--holdout", "30%", "--seed", 5, "--trees", 10, "--fpr", "5%"]
    reduced = run_json("reduce", *split)
    plain = run_json("evaluate", *split)["evaluation"]["forest"]
    assert reduced["baseline"]["forest"]["confusion"] == plain["confusion"]
    assert reduced["reduction"]["rows_before"] == plain["training_counts"]
    rows = reduced["reduction"]["rows"]
    at_random, capped = (np.array(reduced[control]["forest"]["training_counts"])
                         for control in ("random_sample", "capped_classes"))
    counts = np.array(plain["training_counts"])
    assert at_random.sum() == capped.sum() == rows
    assert at_random == pytest.approx(counts * rows / counts.sum(), abs=1)
    assert capped == pytest.approx(np.minimum(counts, capped.max()), abs=1)

    answer = run("reduce", *split).stdout
    assert len(answer.splitlines()) <= 20
    assert "recall at 5% FPR" in answer
    for name, group, count in [("reduced", "evaluation", rows),
                               ("all rows", "baseline", counts.sum()),
                               ("random sample", "random_sample", rows),
                               ("capped classes", "capped_classes", rows)]:
        own = reduced[group]["forest"]
        worst = np.argmin(own["f_measure"][:3])
        cells = [name, f"{count:,}", f"{own['accuracy']:.2%}", f"{own['macro_f']:.3f}",
                 f"{own['false_positive_rate']:.2%}", f"{own['recall_at_fpr']:.2%}",
                 own["classes"][worst], f"{own['f_measure'][worst]:.3f}"]
        assert re.search(" +".join(cells), answer), name


def test_the_losses_follow_from_the_two_evaluations(files):
    results = run_json("reduce", files / "train.csv", "--test", files / "test.csv", "--trees", 10)
    losses = results["losses"]
    assert losses["class_name"] == ["", "", "normal", "dos", "probe", "", ""]
    for column, group in ("all_rows", "baseline"), ("reduced", "evaluation"):
        own = results[group]["forest"]
        confusion = np.array(own["confusion"])
        hits = confusion.diagonal()
        f1 = 2 * hits / (confusion.sum(axis=0) + confusion.sum(axis=1))
        assert losses[column] == pytest.approx([
            hits.sum() / 1000, f1.mean(), *f1, 1 - hits[0] / confusion[0].sum(),
            own["recall_at_fpr"]])
    fpr_limit = max(0.001, losses["all_rows"][5] / 5)
    assert losses["allowed"] == pytest.approx([0.005, 0.005, 0.02, 0.02, 0.02, fpr_limit, 0.01])


def test_the_answer_shows_harm_and_points_to_the_search(tmp_path):
    x = np.arange(1000)
    pd.DataFrame({"x": x / 2, "class": np.array(["normal", "attack"])[x // 100 % 2]}).to_csv(
        tmp_path / "stripes.csv", index=False)
    job = ["reduce", tmp_path / "stripes.csv", "--holdout", "30%", "--trees", 10]
    opening = " ".join(run(*job, "-k", 2).stdout.split("\n\n")[0].split())
    assert re.search(r"This harms forest: .* fell from .* With --auto", opening)
    assert "harms" not in run(*job, "-k", 1000).stdout


def test_originals_are_training_rows_one_for_each_reduced_row(files):
    originals = pd.read_csv(io.StringIO(
        run("reduce", files / "train.csv", "-k", 6, "--originals", "--export", "-").stdout))
    weights = originals.pop("sample_weight")
    assert set(row_texts(originals)) <= set(row_texts(make_flows(3000, 1)[list(originals)]))
    binned = bin_with_pandas(originals, files / "r.h5").assign(sample_weight=weights)
    assert weigh(binned) == weigh(pd.read_csv(files / "r.csv"))


def test_apply_on_the_training_file_gives_the_reduced_rows(files):
    output = run("apply", files / "r.h5", files / "train.csv", "--export", "-").stdout
    assert weigh(pd.read_csv(io.StringIO(output))) == weigh(pd.read_csv(files / "r.csv"))


def test_apply_takes_unlabelled_reordered_and_unseen_rows_in_a_pipe(files):
    flows = make_flows(60_000, 3)[["rate", "service", "bytes/s"]]
    flows.loc[[0, 59_999], ["bytes/s", "service", "rate"]] = [1e18, "gopher", -99]
    result = run("apply", files / "r.h5", "-", "--export", "-", stdin=flows.to_csv(index=False))
    applied = pd.read_csv(io.StringIO(result.stdout))
    pd.testing.assert_frame_equal(applied, bin_with_pandas(flows, files / "r.h5"))
    assert list(applied.iloc[-1]) == [5, "gopher", 0]
    assert "'service' has 2 cells" in result.stderr


def test_apply_refuses_what_it_cannot_bin_and_leaves_no_file(files, tmp_path):
    out = tmp_path / "out.csv"
    assert "rate" in refusal("apply", files / "r.h5", "-", "--export", out,
                             stdin="bytes/s,service\n1,dns\n")
    assert "bytes/s" in refusal("apply", files / "r.h5", files / "r.csv", "--export", out)
    run("rank", files / "train.csv", "-o", tmp_path / "rank.h5")
    assert "reduction" in refusal("apply", tmp_path / "rank.h5", files / "test.csv",
                                  "--export", out)
    assert not out.exists()


def test_a_bin_name_never_repeats_a_nominal_features_name(tmp_path):
    (tmp_path / "in.csv").write_text("x,x_bin,class\n" + "1,p,a\n2,q,b\n" * 20)
    assert run("reduce", tmp_path / "in.csv", "--export", "-").stdout.startswith("x_bin_,x_bin,")


@pytest.mark.parametrize("options, word", [
    (["-k", 0], "-k"), (["--scale", "log"], "--scale"), (["--export", "x.txt"], "--export"),
    (["--max-loss", 0.1], "--auto"), (["--min-per-class", 3], "--condense"),
    (["--auto", "--classifier", "knn", "--max-rows", 2], "at least 3"),
    (["--auto", "--max-loss", 5], "below 1"), (["--fpr", "200%"], "--fpr"),
    (["--order-by", "rate", "--test", "x.csv"], "cannot go with --test"),
    (["--holdout", "30%", "--test", "x.csv"], "not both")])
def test_wrong_usage(files, options, word):
    assert word in refusal("reduce", files / "train.csv", *options, status=2)


@pytest.mark.skipif(not WEKA.exists(), reason="Weka is not installed")
def test_weka_trains_on_the_export_and_tests_on_applied_rows(files, tmp_path):
    run("reduce", files / "train.csv", "-k", 6, "--export", tmp_path / "small.arff")
    run("apply", files / "r.h5", files / "test.csv", "--head", 3, "--export", tmp_path / "new.arff")
    output = subprocess.run(["java", "-cp", WEKA, "weka.classifiers.bayes.NaiveBayes",
                             "-t", tmp_path / "small.arff", "-T", tmp_path / "new.arff"],
                            capture_output=True, text=True, check=True).stdout
    assert [line.split()[-1] for line in output.splitlines() if "Total Number" in line] == [
        "3000", "3"]


@pytest.mark.parametrize("k, rows, accuracy, recall", [
    (5, 4100, 92.3, 90.6), (10, 10_900, 92.9, 91.3), (25, 33_600, 92.8, 91.2)])
def test_kdd99_matches_an_independent_implementation(data, k, rows, accuracy, recall):
    results = run_json("reduce", data / "kdd99/kddcup.data_10_percent.gz", "--classes", "binary",
                       "--test", data / "kdd99/corrected.gz", "--scale", "linear", "-k", k,
                       "--classifier", "knn")
    knn = results["evaluation"]["knn"]
    assert len(results["reduction"]["features"]) == 19
    assert results["reduction"]["rows"] == pytest.approx(rows, rel=0.03)
    figures = [100 * knn[name] for name in ("accuracy", "detection_recall", "false_positive_rate")]
    assert figures == pytest.approx([accuracy, recall, 0.7], abs=0.1)


@pytest.mark.usefixtures("data")
def test_the_papers_job():
    results = run_json("run", ROOT / "jobs/kdd99-reduce.toml", "--head", 20_000)
    assert set(results["evaluation"]) == {"knn", "svm"}
    assert not results["reduction"]["weighted"]
