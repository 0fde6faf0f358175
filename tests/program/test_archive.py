"""Archives in users' tools, and files that are not our archives."""

import json
import os
import re
import shutil
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray

from conftest import ROOT, archive_contents, assert_same_archives, refusal, run, run_json, texts

JOBS = {
    "inspect": "inspect {flows}",
    "audit": "audit timed.csv --test unseen.csv --trees 5",
    "curve": "curve {flows} --classifier naive-bayes --sizes 200:1400:200 --repeats 3 --target 0.9",
    "forecast": "forecast curve.h5 --at 3x",
    "later": "curve timed.csv --trees 3 --metric recall-at-fpr",
    "picked": "curve {test} --sampling picked --trees 3 --sizes 100,120 --repeats 2",
    "points": "forecast points.csv",
    "rank": "rank {flows}",
    "reduce": "reduce {flows} --test {test} --auto --classifier knn",
    "keep": "reduce {flows} --test {test} --auto --trees 5",
    "evaluate": "evaluate {flows} --test unseen.csv --classifier knn,naive-bayes --fpr 1%",
    "compare": "compare {flows} --test {test} -k 2,5 --volumes 50%,100%",
    "pick": "pick {test} --from {flows} --trees 5 --random 50% --export batch.csv",
    "random-test": "evaluate filled.csv --trees 5",
    "predict": "predict {flows} --on {test} --trees 5 --fpr 1%",
}
KINDS = list(JOBS)
ARCHIVES = ROOT / "tests" / "archives"
FORMAT_1 = ARCHIVES / "format-1"
SAMPLES = sorted(str(path.relative_to(ARCHIVES)) for path in ARCHIVES.glob("*/*.h5"))


def write_inputs(folder, flows):
    """Those that bring out the archive's rarer groups."""
    flows.assign(timestamp=pd.date_range("2020-01-01", periods=len(flows), freq="min")).to_csv(
        folder / "timed.csv", index=False)
    flows.replace({"class": {"Probe": "Worm"}}).to_csv(folder / "unseen.csv", index=False)
    flows.assign(source_row=flows.index, source="pool.csv:1", guess="Normal",
                 reason=np.where(flows.index % 4, "unlike anything labelled", "random")).to_csv(
        folder / "filled.csv", index=False)
    (folder / "points.csv").write_text(
        "size,score,standard_error\n100,0.5,0.04\n200,0.6,0.03\n400,0.66,0.02\n800,0.7,0.01\n")


@pytest.fixture(scope="module")
def made(synth, tmp_path_factory):
    """An archive of each kind, and what its command printed."""
    folder = tmp_path_factory.mktemp("archives")
    write_inputs(folder, pd.read_csv(synth(1000, 2)))
    printed = {kind: run(*(word.format(flows=synth(), test=synth(1000, 2)) for word in job.split()),
                         "-o", f"{kind}.h5", cwd=folder, ranks=2).stdout
               for kind, job in JOBS.items()}
    return {kind: (folder / f"{kind}.h5", printed[kind]) for kind in KINDS}


def members(path, kind):
    with h5py.File(path) as archive:
        names = []
        archive.visit(names.append)
        return [name for name in names if isinstance(archive[name], kind)]


@pytest.mark.parametrize("kind", KINDS)
def test_report_prints_what_the_command_did(made, kind):
    path, printed = made[kind]
    assert run("report", path).stdout == printed


@pytest.mark.parametrize("kind", KINDS)
def test_xarray_labels_every_axis(made, kind):
    for group in members(made[kind][0], h5py.Group):
        with xarray.open_dataset(made[kind][0], group=group, engine="h5netcdf") as dataset:
            assert set(dataset.load().dims) <= set(dataset.coords), group


def test_xarray_selects_by_name(made):
    path = made["curve"][0]
    with xarray.open_dataset(path, group="curve", engine="h5netcdf") as curve:
        matrix = curve.confusion.sel(sizes=600, repeat=1)
        hits = matrix.sel(actual="DoS", predicted="DoS")
        expected = 2 * hits / (matrix.sel(actual="DoS").sum() + matrix.sel(predicted="DoS").sum())
        assert float(curve.f_measure.sel(sizes=600, repeat=1, series="DoS")) == pytest.approx(
            float(expected))


@pytest.mark.parametrize("kind", KINDS)
def test_h5dump_reads_everything(made, kind):
    dump = subprocess.run(["h5dump", made[kind][0]], capture_output=True, check=True)
    assert dump.stderr == b"" and b"H5T_OPAQUE" not in dump.stdout


def assert_json_holds(path):
    """Everything that h5py reads from the archive must come through leanset's reader."""
    results = json.loads(run("report", path, "--json").stdout)
    with h5py.File(path) as archive:
        bulk = [name for name in members(path, h5py.Dataset) if "bulk" in archive[name].attrs]
    for name, values in archive_contents(path).items():
        if name in ["@format_version", *bulk]:
            continue
        found = results
        for step in filter(None, re.split("[/@]", name)):
            found = found[step]
        if values.dtype.kind in "OU":
            assert found == values.tolist(), name
        elif values.size:
            finite = np.where(np.isfinite(values), values, np.nan)
            np.testing.assert_array_equal(np.array(found, float), finite, name)


@pytest.mark.parametrize("kind", KINDS)
def test_json_holds_what_h5py_reads(made, kind):
    assert_json_holds(made[kind][0])


@pytest.mark.parametrize("kind", KINDS)
def test_the_reference_page_names_everything(made, kind):
    page = (ROOT / "docs" / "archive.md").read_text()
    with h5py.File(made[kind][0]) as archive:
        names = {name.split("/")[-1] for name in members(made[kind][0], h5py.Dataset)}
        for group in ["/", *members(made[kind][0], h5py.Group)]:
            names |= set(archive[group].attrs)
        names -= set(texts(archive["timing/phases"]))
    assert [name for name in names if f"`{name.removeprefix('novel_')}`" not in page] == []


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_format_opens_whole(sample, tmp_path):
    result = run("report", ARCHIVES / sample, "--details", "--html", tmp_path / "page.html")
    assert "synthetic.csv" in result.stdout and "2,000 rows" in result.stdout
    assert "<svg" in (tmp_path / "page.html").read_text()
    assert_json_holds(ARCHIVES / sample)


def test_format_1_says_what_its_answers_left_out(made, tmp_path):
    def said(*arguments):
        return " ".join(run(*arguments).stdout.split())

    assert "leave out the doubt of the test rows" in said("report", FORMAT_1 / "curve.h5")
    assert "checked accuracy and macro-F1 alone" in said("report", FORMAT_1 / "reduce.h5")
    for path in made["curve"][0], made["reduce"][0]:
        assert "before leanset" not in said("report", path)

    again = tmp_path / "again.h5"
    assert "before leanset" not in said("forecast", FORMAT_1 / "curve.h5", "-o", again)
    contents = archive_contents(again)
    assert (contents["@format_version"], contents["curve@duplicates"]) == (2, "keep")


def test_format_1_still_forecasts_and_applies(synth):
    assert "4,321" in run("forecast", FORMAT_1 / "curve.h5", "--at", 4321).stdout
    applied = run("apply", FORMAT_1 / "reduce.h5", synth(1000, 2), "--export", "-")
    assert len(applied.stdout.splitlines()) == 1001


def test_format_1_can_be_extended(synth, tmp_path):
    job = ["curve", synth(2000), "--classifier", "naive-bayes", "--duplicates", "keep"]
    old = ["--extend", FORMAT_1 / "curve.h5"]
    result = run(*job, *old, "--repeats", 3, "-o", tmp_path / "more.h5")
    assert "keeping the 14 trials" in result.stderr
    run(*job, "--sizes", "10%:70%:10%", "--repeats", 3, "-o", tmp_path / "new.h5")
    assert_same_archives(tmp_path / "more.h5", tmp_path / "new.h5", ignore=["@job"])
    for other in ["--seed", 2], ["--classifier", "knn"], ["--discretize", "whole"]:
        assert "other options" in refusal(*job, *old, *other)
    assert "--duplicates keep" in refusal(*job[:2], *old)


def test_a_model_of_another_version_is_shown(made, tmp_path):
    path = shutil.copy(made["curve"][0], tmp_path / "a.h5")
    with h5py.File(path, "r+") as archive:
        archive.move("fit/power", "fit/future")
    assert "future = a x^alpha" in " ".join(
        run("report", path, "--details", "--html", tmp_path / "page.html").stdout.split())


@pytest.mark.parametrize("kind, group", [
    ("inspect", "data"), ("reduce", "baseline"), ("curve", "fit"), ("curve", "forecast/band")])
def test_a_part_that_others_rely_on_is_required(made, kind, group, tmp_path):
    path = shutil.copy(made[kind][0], tmp_path / "a.h5")
    with h5py.File(path, "r+") as archive:
        del archive[group]
    assert f"/{group}" in only_message("report", path)


def only_message(*arguments):
    error = run(*arguments, status=1).stderr
    assert len(error.splitlines()) == 1, error
    return error


@pytest.mark.parametrize("command", ["report", "forecast"])
def test_files_that_are_not_our_archives(made, command, tmp_path):
    path = tmp_path / "a.h5"
    whole = made["curve"][0].read_bytes()
    path.write_bytes(whole[:len(whole) // 2])
    assert "damaged or cut short" in only_message(command, path)
    path.write_bytes(whole.replace(b"Normal", b"Nirmal"))
    assert "damaged or cut short" in only_message(command, path)

    path.write_bytes(whole)
    with h5py.File(path, "r+") as archive:
        archive.attrs["format_version"] += 1
    assert "newer version" in only_message(command, path)

    with h5py.File(path, "w") as foreign:
        foreign["curve"] = [1, 2, 3]
    assert "not a leanset archive" in only_message(command, path)


def test_report_needs_an_archive(synth):
    assert "not a leanset archive" in refusal("report", synth())
    assert "No such file" in refusal("report", "absent.h5", ranks=2)


def test_users_may_add_to_an_archive_but_not_take_away(made, tmp_path):
    path = shutil.copy(made["curve"][0], tmp_path / "a.h5")
    with h5py.File(path, "r+") as archive:
        archive.attrs["note"] = "run on the old cluster"
        archive["mine/table"] = np.zeros(3, dtype=[("a", "i4"), ("b", "f8")])
        archive["elsewhere"] = h5py.ExternalLink("absent.h5", "/")
    assert run("report", path).stdout == made["curve"][1]
    with h5py.File(path, "r+") as archive:
        del archive["curve/confusion"]
    assert "has no /curve/confusion" in only_message("report", path)


def test_a_file_name_that_is_not_utf8_leaves_the_archive_readable(synth, tmp_path):
    data = shutil.copy(synth(), tmp_path / os.fsdecode(b"caf\xe9.csv"))
    run("inspect", data, "-o", tmp_path / "a.h5")
    with h5py.File(tmp_path / "a.h5") as archive:
        assert texts(archive["data/inputs"])[0].endswith("caf\ufffd.csv")
        assert archive.attrs["job"].encode().startswith(b'command = "inspect"')


def test_peak_memory_is_the_programs_own(synth):
    ballast = np.ones(400_000_000, np.uint8)
    peaks = run_json("inspect", synth())["timing"]["peak_memory"]
    assert 1e6 < max(peaks) < ballast.nbytes
