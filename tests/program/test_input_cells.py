"""Cells as tools write them, cells that overflowed, and refusals that one more run mends."""

import io
import os
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from conftest import assert_same_archives, refusal, run, run_json

SIX = "naive-bayes,gaussian-nb,knn,forest,svm,xgboost"


def flows(rows=600, seed=1):
    """The rate alone tells the class."""
    random = np.random.default_rng(seed)
    is_attack = np.arange(rows) % 2 == 1
    return pd.DataFrame({
        "packets": random.integers(1, 9, rows), "size": random.integers(40, 90, rows),
        "rate": np.where(is_attack, 900.0, 30.0) + random.integers(0, 50, rows),
        "label": np.where(is_attack, "dos", "benign")})


def overflowed(frame, count=12):
    frame = frame.copy()
    values = [1.8446744073709552e19, -9.22e18, *np.geomspace(1e21, 1e304, count - 2)]
    frame.loc[np.arange(count) * 7, "rate"] = values
    return frame


def infinite(frame):
    return frame.assign(rate=frame.rate.mask(frame.rate.abs() > 1e18, np.inf))


@pytest.fixture
def save(tmp_path):
    def write(contents, name="flows.csv"):
        text = contents if isinstance(contents, str) else contents.to_csv(index=False)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def profile(path, *options, **settings):
    results = run_json("inspect", path, *options, **settings)
    features = results["inspection"]
    columns = ["kinds", "distinct_values", "missing_cells", "minimum", "maximum"]
    return pd.DataFrame({name: features[name] for name in columns}, index=features["features"])


@pytest.mark.parametrize("job", [["evaluate", "--holdout", "30%", "--classifier", SIX],
                                 ["reduce", "--holdout", "30%", "--classifier", "knn"]])
def test_absurd_cells_do_what_infinities_do(job, save, tmp_path):
    frame = overflowed(flows())
    frame.insert(1, "again", frame.packets)  # A copy, which is left out.
    absurd = run_json(*job, save(frame), "-o", tmp_path / "absurd.h5", "--threads", 3)
    run(*job, save(infinite(frame)), "-o", tmp_path / "inf.h5", "--threads", 1)
    assert_same_archives(tmp_path / "absurd.h5", tmp_path / "inf.h5",
                         ["@job", "data/input", "data/absurd_cells"])
    assert absurd["data"]["absurd_cells"] == absurd["data"]["infinite_cells"] == [0, 0, 12]
    assert min(one["accuracy"] for one in absurd["evaluation"].values()) > 0.95
    assert "12 absurdly large cells, in 'rate'" in run("report", tmp_path / "absurd.h5").stdout


def test_heavy_tails_and_columns_of_large_numbers_stay(save):
    random = np.random.default_rng(2)
    frame = flows().assign(tail=random.lognormal(5, 6, 600), wide=10 ** random.uniform(0, 27, 600),
                           large=random.uniform(1e30, 9e30, 600))
    frame.loc[3, "packets"] = 2 ** 32 - 1
    frame.loc[4, "large"] = 1e60
    found = profile(save(frame), "--label", "label", ranks=2)
    assert list(found.missing_cells) == [0, 0, 0, 0, 0, 1]
    assert list(found.maximum[:5]) == list(frame.drop(columns="label").max()[:5])


def test_new_rows_take_the_limits_of_the_training_rows(save, tmp_path):
    """All of the new rates are absurd, and the new sizes are as large as the training ones."""
    training = save(flows().assign(size=lambda frame: frame["size"] * 1e25), "train.csv")
    new = flows(8, 2).assign(size=lambda frame: frame["size"] * 1e25, rate=1e44)
    absurd, missing = save(new, "absurd.csv"), save(infinite(new), "missing.csv")
    tested = run_json("evaluate", training, "--test", absurd, "--classifier", "knn")
    assert tested["test_data"]["absurd_cells"] == [0, 0, 8]

    run("reduce", training, "-o", tmp_path / "bins.h5")
    for job in (["predict", training, "--classifier", "svm", "--export", "-", "--on"],
                ["apply", tmp_path / "bins.h5", "--export", "-"],
                ["pick", training, "-n", 4, "--export", "-", "--from"]):
        one, other = run(*job, absurd), run(*job, missing)
        tables = [pd.read_csv(io.StringIO(result.stdout)).drop(
            columns=["rate", "source"], errors="ignore") for result in (one, other)]
        pd.testing.assert_frame_equal(*tables)
        assert "8 absurdly large cells, in 'rate'" in one.stderr


@pytest.mark.parametrize("how", [{}, {"ranks": 3}])
def test_a_classifier_that_fails_leaves_the_others_their_run(how, save, tmp_path):
    """The variance of such numbers is beyond a double."""
    job = [save(flows().assign(size=lambda frame: frame["size"] * 1e200)), "--holdout", "30%"]
    both = [*job, "--classifier", "gaussian-nb,knn"]
    for command in ("evaluate", "reduce"):
        results = run_json(command, *both, "-o", tmp_path / f"{command}.h5", **how)
        assert results["failures"]["classifier"] == ["gaussian-nb"]
        alone = run_json(command, *job, "--classifier", "knn")
        assert list(results["evaluation"]) == ["knn"]
        assert results["evaluation"]["knn"]["confusion"] == alone["evaluation"]["knn"]["confusion"]
        assert results.get("losses") == alone.get("losses")
    assert "gaussian-nb failed: the variance of 'size'" in run(
        "report", tmp_path / "evaluate.h5").stdout
    assert "variance" in refusal("evaluate", *job, "--classifier", "gaussian-nb", **how)


def test_a_comparison_goes_on_where_a_classifier_fails(save):
    path = save(flows().assign(size=lambda frame: frame["size"] * 1e200))
    results = run_json("compare", path, "--holdout", "30%", "-k", 2, "--classifier",
                       "knn,gaussian-nb", "--threads", 2)
    assert results["failures"]["classifier"] == ["gaussian-nb"]
    table = results["comparison"]
    tested = np.sum(table["confusion"], axis=(2, 3))
    assert tested[:, 0].min() > 0 and tested[table["methods"].index("hdr"), 1] > 0
    assert tested[0, 1] == 0


def test_hexadecimal_and_scaled_numbers(save):
    spelt = {"0x0303": 771, "0XfF": 255, "2.1 M": 2_100_000, "  8.2 M": 8_200_000, "1.5 G": 1.5e9,
             "3 K": 3000, "1.1 T": 1.1e12, "\u22120.5": -0.5}
    rows = [",".join(spelt) + f",{kind},{label}" for kind, label in (("4G", "a"), ("5G", "b"))]
    found = profile(save("\n".join(rows * 3)), "--keep", ",".join(map(str, range(1, 10))))
    assert list(found.maximum[:8]) == list(spelt.values())
    assert found.kinds.iloc[8] == "nominal"
    assert profile(save("bytes;label\n2,1 M;a\n7;b\n")).maximum.bytes == 2_100_000
    assert "'1.234 M'" in refusal("inspect", save("bytes;label\n1.234 M;a\n7;b\n"))


@pytest.mark.parametrize("form", ["({})", "{}-", "{}%"])
def test_formatted_numbers_are_not_taken_for_ids(form, save):
    path = save(flows(40).assign(change=[form.format(n + 0.5) for n in range(40)]))
    assert f"line 2: column 'change' holds '{form.format(0.5)}'" in refusal("inspect", path)


FOOTER = "\nSummary\nflows,bytes,packets,avg_bps,avg_pps,avg_bpp\n12,900,100,70,1,90\n"


@pytest.mark.parametrize("threads", [1, 2, 7, 23])
def test_a_footer_is_passed_over_wherever_the_ranks_part(threads, save):
    text = flows(12).to_csv(index=False)
    for contents, rows in ((text + FOOTER, 12), (2 * (text + FOOTER), 24)):
        assert run_json("inspect", save(contents), "--threads", threads)["data"]["rows"] == rows
    for contents, line in ((text + "12,900\n", 14), (text + FOOTER + "1,2,3,dos\n1,2\n", 19)):
        message = refusal("inspect", save(contents), "--threads", threads)
        assert f"line {line}: the row has 2 cells" in message


def test_zeek_columns_have_their_declared_types(save):
    header = ("#separator \\x09\n#empty_field\tNONE\n#unset_field\t-\n"
              "#fields\tn\tversion\tTTLs\tlabel\n#types\tcount\tstring\tvector[interval]\tstring\n")
    rows = ("1\t1.0\t60.0\ta\n2\t1.1\t60.0,20.0\tb\n3\tNONE\t5.0\tb\n"
            "NONE\t-\t5.0\ta\n5\t1.1\tNONE\ta\n6\t1.0\t60.0\tb\n")
    found = profile(save(header + rows, "dns.log"))
    assert list(found.kinds) == ["numeric", "nominal", "nominal"]
    assert list(found.distinct_values) == [5, 3, 4]
    assert list(found.missing_cells) == [1, 1, 0]
    two_rows = save(header + "".join(rows.splitlines(True)[:2]), "two.log")
    assert run_json("inspect", two_rows)["data"]["classes"] == ["a", "b"]


def test_an_empty_arff_value_is_not_missing(save):
    text = ("@relation r\n@attribute listed {x,''}\n@attribute text string\n"
            "@attribute class {n,p}\n@data\nx,'',n\n'',y,p\n?,y,n\n'',?,n\nx,y,p\n")
    found = profile(save(text, "flows.arff"))
    assert (list(found.distinct_values), list(found.missing_cells)) == ([2, 2], [1, 1])


def test_zero_may_stand_for_a_text_that_is_absent(save):
    frame = flows(40).assign(peer="0", method="0.0")
    frame.loc[:3, ["peer", "method"]] = ["10.0.0.1", "GET"]
    frame.loc[4:8, "method"] = "0"
    found = profile(save(frame))
    assert "peer" not in found.index
    assert (found.kinds.method, found.distinct_values.method) == ("nominal", 2)


def options_to_paste(message):
    remedies = re.split(", or (?=--)", message.split(". Add ")[1])
    return [shlex.split(remedy)[:2] for remedy in remedies]


def test_a_refusal_names_all_the_columns_with_options_that_mend_them(save):
    frame = flows(40)
    for row, name in enumerate(["Flow Bytes/s", "in,out", "it's", *map("c{}".format, range(22))]):
        frame.insert(0, name, np.random.default_rng(row).integers(0, 99, 40).astype(str))
        frame.loc[row, name] = ["---", "n/a", "not set"][row % 3]
    path = save(frame)
    message = refusal("inspect", path, "--threads", 1)
    assert message == refusal("inspect", path, ranks=3)
    assert "line 26: column 'c21' holds '---'" in message and "and 5 more columns" in message
    missing, nominal, drop = options_to_paste(message)
    assert list(profile(path, *missing).missing_cells) == [1] * 25 + [0] * 3
    assert list(profile(path, *nominal).kinds) == ["nominal"] * 25 + ["numeric"] * 3
    assert list(profile(path, *drop).index) == ["packets", "size", "rate"]


def test_words_among_the_numbers_of_new_rows(save):
    training = save(flows(), "train.csv")
    new = flows(300, 2).astype(str)
    new.loc[2, "size"], new.loc[4, "rate"] = "n/a", "-"
    path = save(new)
    job = ["evaluate", training, "--test", path, "--classifier", "knn"]
    message = refusal(*job)
    assert "line 4: column 'size' is numeric" in message and "line 6: column 'rate'" in message
    for remedy in options_to_paste(message):
        run(*job, *remedy)
    for job in (["pick", training, "-n", 5, "--from", path],
                ["predict", training, "--on", training, "--fpr", "5%", "--calibrate", path]):
        assert "'rate' is numeric, so its words are taken to be missing" in run(*job).stderr


@pytest.mark.parametrize("word, option", [
    ("---", ["--missing=---"]), ("---", ["--missing", "---"]), ("-999", ["--missing", "-999"]),
    ("-", ["--missing", "-"]), ("--", ["--missing", "--"]), ("--none", ["--missing=--none"])])
def test_a_value_may_start_with_a_dash(word, option, save):
    found = profile(save(f"x,label\n1,a\n2,b\n3,a\n{word},b\n"), *option)
    assert found.missing_cells.x == 1


def test_fractional_weights_are_refused_with_a_way_out(save):
    path = save(flows(40).assign(sample_weight=0.56))
    assert "--drop sample_weight" in refusal("inspect", path)
    assert run_json("inspect", path, "--drop", "sample_weight")["data"]["class_counts"] == [20, 20]


def test_points_are_read_as_data_is(save):
    sizes = ["200", "500", "1.000", "2.000", "5.000"]
    text = "size;score\n" + "".join(f"{size};0,{80 + n}\n" for n, size in enumerate(sizes))
    assert "line 4: the column 'size' has '1.000'" in refusal("forecast", save(text))
    scaled = text.replace(".000", " K").replace("200", "0xc8")
    plain = run_json("forecast", save(text.replace(".000", "000")))
    assert run_json("forecast", save(scaled))["forecast"] == plain["forecast"]


def test_series_of_points_match_as_labels_do(save):
    def forecast(names):
        rows = [f"{100 << n},{name},0.8{n}\n" for n, name in enumerate(names)]
        return run_json("forecast", save("size,series,score\n" + "".join(rows)))["forecast"]

    assert forecast(["dos", "dos.", "DoS", "\uff44os", "dos"]) == forecast(["dos"] * 5)


@pytest.mark.parametrize("columns", ["date,time", "time,date"])
def test_order_by_joins_a_date_and_a_time(columns, save):
    frame = flows().assign(rate=lambda frame: frame.rate + np.arange(600) * 5)
    seconds = np.random.default_rng(3).permutation(600) * 700
    moments = pd.to_datetime(1_556_500_000 + seconds, unit="s")
    job = ["evaluate", "--classifier", "gaussian-nb", "--order-by"]
    joined = run_json(*job, columns, save(frame.assign(date=moments.strftime("%d-%b-%y"),
                                                       time=moments.strftime(" %H:%M:%S "))))
    single = run_json(*job, "seen", "--holdout", "30%", save(frame.assign(seen=seconds)))
    assert joined["data"]["features"] == ["packets", "size", "rate"]
    for result in (joined, single):
        result["evaluation"] = result["evaluation"]["gaussian-nb"]["confusion"]
    assert joined["evaluation"] == single["evaluation"]
    assert np.trace(joined["evaluation"]) < np.sum(joined["evaluation"]) == 180


@pytest.mark.parametrize("job", [["evaluate"], ["reduce"], ["compare", "-k", 2],
                                 ["curve", "--sizes", "50%,100%", "--repeats", 2]])
def test_order_by_holds_rows_out_and_leaves_out_those_with_no_time(job, save, tmp_path):
    frame = flows(200).assign(seen=np.arange(200).astype(str))
    untimed = flows(3, 2).assign(seen=["", "NaN", "NaT"], label="worm")
    job = [*job, "--classifier", "naive-bayes", "--order-by", "seen"]
    result = run(*job, save(pd.concat([untimed, frame])), "-o", tmp_path / "some.h5")
    assert "3 rows without a time" in " ".join(result.stdout.split())
    run(*job, save(frame), "--holdout", "30%", "-o", tmp_path / "all.h5")
    assert_same_archives(tmp_path / "some.h5", tmp_path / "all.h5",
                         ["@job", "data/input", "data@untimed_rows"])


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_overwrite_keeps_the_permissions(mode, save):
    outputs = [save("old", name) for name in ("out.h5", "out.csv", "out.html")]
    for path in outputs:
        path.chmod(mode)
    run("reduce", save(flows(60)), "-o", outputs[0], "--export", outputs[1], "--html", outputs[2],
        "--overwrite", umask=0o022)
    assert all(path.read_bytes() != b"old" for path in outputs)
    assert [os.stat(path).st_mode & 0o777 for path in outputs] == [mode] * 3
