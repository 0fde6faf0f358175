"""The package's functions are the program's commands."""

import inspect
import json
import re
import typing

import numpy as np
import pandas as pd
import pytest
from conftest import run
from python_helpers import OF_THE_INPUT, archive_of_program, assert_same_results, flows

import leanset

COMMANDS = [name for name in re.findall(r"^  (\w+)  ", run("--help").stdout, re.MULTILINE)
            if name != "run"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_a_typed_keyword_with_its_default_and_help(command):
    function = getattr(leanset, command)
    parameters = inspect.signature(function).parameters
    assert {*parameters, "return"} == set(typing.get_type_hints(function))
    # Versions of CLI11 indent and wrap the help differently.
    entries = re.split(r"^ {2,12}(?:-\w, *)?--?(?=[a-z][\w-]*(?: \S+)?(?:\s\s|$))",
                       run(command, "--help").stdout, flags=re.MULTILINE)[1:]
    options = [(entry.split()[0], " ".join(entry.split())) for entry in entries]
    assert len(options) > 3
    for name, meaning in options:
        if name == "help":
            continue
        keyword = "pool" if name == "from" else name.replace("-", "_")
        assert f"\n{keyword}\n" in inspect.getdoc(function)
        if default := re.search(r"\(default: ([\d.]+)\)", meaning):
            assert parameters[keyword].default in (float(default[1]), default[1], None)
    assert "--" not in function.__doc__.replace("-------", "").replace("---", "")


@pytest.mark.parametrize("command, keywords, flags", [
    ("inspect", {"drop": ["duration"]}, "--drop duration"),
    ("curve", {"sizes": [100, 0.25, "50%"], "repeats": 2, "trees": 5, "target": {"macro": 0.8}},
     "--sizes 100,25%,50% --repeats 2 --trees 5 --target macro=0.8"),
    ("evaluate", {"holdout": 0.3, "classifier": "knn,svm", "fpr": "1%", "seed": 4},
     "--holdout 30% --classifier knn,svm --fpr 1% --seed 4"),
    ("rank", {}, ""),
    ("reduce", {"k": 4, "no_weights": True}, "-k 4 --no-weights"),
    ("reduce", {"auto": True, "classifier": "knn"}, "--auto --classifier knn"),
    ("compare", {"holdout": "30%", "k": range(3, 5), "classifier": ["naive-bayes"]},
     "--holdout 30% -k 3,4 --classifier naive-bayes")])
def test_a_frame_gives_the_archive_of_its_file(tmp_path, synth, command, keywords, flags):
    frame = pd.read_csv(synth(), float_precision="round_trip")
    assert_same_results(getattr(leanset, command)(frame, **keywords),
                        archive_of_program(tmp_path, command, synth(), *flags.split()), tmp_path)


def test_a_path_gives_the_whole_archive_and_the_same_job(tmp_path, synth):
    leanset.curve(synth(), trees=3, repeats=1, output=tmp_path / "python.h5")
    program = archive_of_program(tmp_path, "curve", synth(), "--trees", 3, "--repeats", 1)
    assert_same_results(tmp_path / "python.h5", program, tmp_path, ignore=())


@pytest.mark.parametrize("command, other, keywords", [
    ("pick", "from", {"n": 20}), ("predict", "on", {"fpr": 0.05})])
def test_frames_are_exported_as_their_files_are(tmp_path, command, other, keywords):
    known, new = flows(), flows(5000, seed=2).drop(columns="Label")
    new.index = new.index[::-1]
    known.to_csv(tmp_path / "known.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    flags = [word for name, value in keywords.items()
             for word in ("-" * min(2, len(name)) + name, value)]
    run(command, tmp_path / "known.csv", f"--{other}", tmp_path / "new.csv", *flags,
        "--export", tmp_path / "program.csv")
    getattr(leanset, command)(known, **{other.replace("from", "pool"): new}, **keywords,
                              export=tmp_path / "python.csv")
    python, program = (pd.read_csv(tmp_path / f"{side}.csv").drop(columns="source", errors="ignore")
                       for side in ("python", "program"))
    pd.testing.assert_frame_equal(python, program)


def test_kept_rows_are_exported_and_handed_back_by_position(tmp_path):
    frame = flows(3000).set_index(pd.Index(["same"] * 3000))
    result = leanset.reduce(frame, auto=True, trees=10, max_rows=200, export=tmp_path / "lean.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "lean.csv"),
                                  frame.iloc[result.rows].reset_index(drop=True))


@pytest.mark.parametrize("threads", [1, 3])
def test_predictions_come_back_in_order(tmp_path, threads):
    result = leanset.predict(flows(), on=flows(300_000, seed=2), trees=3, threads=threads,
                             export=tmp_path / "scored.csv")
    written = pd.read_csv(tmp_path / "scored.csv", float_precision="round_trip")
    for column in "predicted", "attack_score", "alert":
        assert list(result.predictions[column]) == list(written[column])


def test_results_and_frames_stand_for_files(tmp_path, synth, capsys):
    curve = leanset.curve(synth(), trees=3, sizes=[50, 100, 200], repeats=2)
    curve.save(tmp_path / "curve.h5")
    assert_same_results(leanset.forecast(curve, target=0.9),
                        archive_of_program(tmp_path, "forecast", tmp_path / "curve.h5",
                                           "--target", 0.9),
                        tmp_path, ignore=["@forecast_job"])
    assert_same_results(leanset.curve(synth(), trees=3, repeats=3, extend=curve),
                        leanset.curve(synth(), trees=3, repeats=3, sizes=[50, 100, 200]), tmp_path)
    points = pd.DataFrame({"size": [10, 20, 40, 80], "score": [0.5, 0.6, 0.68, 0.73]})
    points.to_csv(tmp_path / "points.csv", index=False)
    assert_same_results(leanset.forecast(points), leanset.forecast(tmp_path / "points.csv"),
                        tmp_path, ignore=[*OF_THE_INPUT, "points@classifier"])
    assert leanset.report([curve, tmp_path / "curve.h5"], html=tmp_path / "both.html") is None
    assert capsys.readouterr().out.count("F1 with forest") == 2
    assert (tmp_path / "both.html").exists()


def test_no_temporary_file_is_named(capsys):
    points = pd.DataFrame({"size": [10, 20, 40, 80], "score": [0.5, 0.6, 0.68, 0.73]})
    forecast = leanset.forecast(points)
    leanset.report([forecast, forecast])
    printed = capsys.readouterr().out
    assert "== result 2 ==" in printed and "leanset-" not in printed + repr(forecast)
    with pytest.raises(leanset.Error, match="^result 1 holds no reduction"):
        leanset.apply(forecast, flows())


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    flows().to_csv("~/flows.csv", index=False)
    leanset.inspect("~/flows.csv", output="~/first.h5")
    leanset.load("~/first.h5").save("~/second.h5")
    leanset.report("~/second.h5", html="~/page.html")
    assert (tmp_path / "page.html").exists()


def test_rows_that_would_be_exported_come_back_as_a_frame(tmp_path, synth):
    frame = leanset.synth(rows=3000)
    pd.testing.assert_frame_equal(frame, pd.read_csv(synth(), float_precision="round_trip"))
    reduction = leanset.reduce(frame, output=tmp_path / "reduction.h5")
    run("apply", tmp_path / "reduction.h5", synth(), "--export", tmp_path / "binned.csv")
    pd.testing.assert_frame_equal(leanset.apply(reduction, frame),
                                  pd.read_csv(tmp_path / "binned.csv"))


@pytest.mark.parametrize("originals", [False, True])
@pytest.mark.parametrize("labelled", [False, True])
def test_applied_rows_have_the_cells_and_types_of_the_export(tmp_path, originals, labelled):
    frame = flows(80_000)  # They are read in several pieces, and only the last has odd cells.
    frame["is_udp"] = frame["proto"] == "udp"
    reduction = leanset.reduce(frame[:2000], originals=originals)
    frame.loc[79_990:, [" bytes", "Label"]] = np.nan
    frame.loc[79_995:, "proto"] = "=new, one"
    frame = frame if labelled else frame.drop(columns="Label")
    leanset.apply(reduction, frame, export=tmp_path / "applied.csv")
    pd.testing.assert_frame_equal(leanset.apply(reduction, frame), check_exact=True,
                                  right=pd.read_csv(tmp_path / "applied.csv",
                                                    float_precision="round_trip"))


def test_a_call_prints_only_when_asked(capfd):
    leanset.pick(flows(), flows(seed=2), n=5)
    assert capfd.readouterr() == ("", "")
    leanset.inspect(flows(), json=True)
    assert json.loads(capfd.readouterr().out)["data"]["rows"] == 600


@pytest.mark.parametrize("keywords, kind, words", [
    ({"repeats": "many"}, leanset.UsageError, "`repeats`: 'many' is not a number"),
    ({"max_depth": 0}, leanset.UsageError, "`max_depth`"),
    ({"trees": [1, 2]}, leanset.UsageError, "`trees` takes one value"),
    ({"classifier": "forrest"}, leanset.UsageError, "`classifier`.*did you mean 'forest'"),
    ({"label": "Lable"}, leanset.UsageError, "`label`.*did you mean 'Label'"),
    ({"repeats": 2, "repeats_by_size": True}, leanset.UsageError, "`repeats_by_size`"),
    ({"output": __file__}, leanset.Error, "`overwrite`"),
    ({"test": "absent.csv"}, leanset.Error, "absent.csv"),
    ({"y": [1, 2]}, leanset.Error, "`y` has 2 classes, but there are 600 rows"),
    ({"y": [1, 2] * 300, "label": "Label"}, leanset.UsageError, "`y` or `label`"),
    ({"y": flows()}, TypeError, "`y`"),
    ({"test": 3}, TypeError, "`test`"),
    ({"holdout": object()}, TypeError, "`holdout`"),
    ({"classifier": dict}, TypeError, "`classifier`"),
    ({"comm": 0.5}, TypeError, "`comm`"),
    ({"tress": 5}, TypeError, "tress")])
def test_errors_name_keywords(keywords, kind, words):
    with pytest.raises(kind, match=words) as raised:
        leanset.curve(flows(), **keywords)
    assert "--" not in str(raised.value)
