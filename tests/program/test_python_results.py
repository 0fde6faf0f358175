"""Result objects: their tables, rows, arrays, figures and display, against the program's own."""

import gc
import io
import pickle
import re

import h5py
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray
from conftest import ROOT, assert_same_archives, run, texts
from sklearn.metrics import f1_score

import leanset

matplotlib.use("agg")
ARCHIVES = sorted((ROOT / "tests/archives").glob("*/*.h5"))
each_archive = pytest.mark.parametrize("path", ARCHIVES,
                                       ids=lambda path: f"{path.parent.name}-{path.stem}")
ODD_CLASSES = {"DoS": "$5 or $^{", "Probe": "_hidden", "R2L": "<b>&amp;", "U2R": "macro"}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def flows(synth):
    """Its index is not its positions."""
    frame = pd.read_csv(synth(4000))
    return frame.set_axis(frame.index[::-1] * 3)


def small_curve(frame, **options):
    return leanset.curve(frame, trees=5, repeats=3, sizes="10%:80%:10%", quiet=True, **options)


@pytest.fixture(scope="module")
def curve(flows):
    return small_curve(flows, target=0.95)


def sample(name):
    return leanset.load(ROOT / "tests/archives" / name)


@each_archive
def test_the_tables_are_those_of_the_program(path, tmp_path):
    run("report", path, "--csv", tmp_path)
    result = leanset.load(path)
    tables = {name: table for name, table in result.tables.items() if len(table)}
    assert {file.stem for file in tmp_path.iterdir()} == {*tables, "attributes"}
    for name, table in tables.items():
        words = [column for column in table if table[column].dtype.kind == "O"]
        written = pd.read_csv(tmp_path / f"{name}.csv", dtype=dict.fromkeys(words, str),
                              keep_default_na=False, float_precision="round_trip",
                              na_values={column: "" for column in table if column not in words})
        pd.testing.assert_frame_equal(table, written.drop(columns="archive"), check_dtype=False,
                                      check_exact=True, obj=name)
    assert len(result.table) > 0


@pytest.mark.parametrize("name", ["curve", "reduce", "pick"])
def test_xarray_gets_what_it_reads_from_the_archive(name, tmp_path):
    result = sample(f"format-2/{name}.h5")
    result.save(tmp_path / "saved.h5")
    for group in result.attributes:
        with xarray.open_dataset(tmp_path / "saved.h5", group=group, engine="h5netcdf") as stored:
            xarray.testing.assert_equal(result.to_xarray(group), stored)
    with pytest.raises(KeyError, match="the groups are /, /data"):
        result.to_xarray("nothing")


def test_a_curve_has_a_row_for_each_class(flows, curve, tmp_path):
    curve.save(tmp_path / "curve.h5")
    table = curve.table
    assert sorted(table.index) == sorted(flows["class"].unique())
    assert table["rows"].to_dict() == flows.drop_duplicates()["class"].value_counts().to_dict()
    with h5py.File(tmp_path / "curve.h5") as archive:
        places = [texts(archive["forecast/series"]).index(name) for name in table.index]
        np.testing.assert_array_equal(table["score"], archive["forecast/current"][:][places])
        np.testing.assert_array_equal(table["upper_10x"], archive["forecast/upper"][1][places])
        assert curve.scores.loc["macro", "score"] == archive["forecast/current"][-2]
    assert (table["target"] == 0.95).all()
    for name, verdict in table["verdict"].items():
        assert re.search(rf"^{name} .* {re.escape(verdict)}$", repr(curve), re.MULTILINE)
    assert curve.to_xarray().f_measure.dims == ("sizes", "repeat", "series")


def test_scores_and_predictions_agree_with_scikit_learn(flows):
    training, test = flows.iloc[:3000], flows.iloc[3000:]
    predictions = leanset.predict(training, on=test, classifier="knn").predictions
    assert (predictions["alert"] == (predictions["predicted"] != "Normal")).all()
    result = leanset.evaluate(training, test=test, classifier="knn")
    table = result.table[result.table["test_rows"] > 0]
    expected = f1_score(test["class"], predictions["predicted"], labels=table.index, average=None)
    np.testing.assert_allclose(table["f_measure"], expected)
    assert table["test_rows"].to_dict() == test["class"].value_counts().to_dict()
    assert result.scores["macro_f"].item() == pytest.approx(expected.mean())


def test_rows_index_the_frame(flows, tmp_path):
    result = leanset.reduce(flows, auto=True, holdout="30%", trees=5, export=tmp_path / "lean.csv")
    kept = flows.iloc[result.rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, pd.read_csv(tmp_path / "lean.csv"), check_dtype=False)
    assert result.table["rows_after"].to_dict() == kept["class"].value_counts().to_dict()
    scores = result.scores.set_index("trained_on")
    assert list(scores.index) == ["reduced", "all rows", "random sample", "capped classes"]
    assert scores.loc["reduced", "macro_f"] == pytest.approx(result.table["f_measure_after"].mean())

    batch = leanset.pick(kept, flows, n=30, trees=5, export=tmp_path / "batch.csv")
    written = pd.read_csv(tmp_path / "batch.csv")
    assert list(batch.rows) == list(written["source_row"])
    assert list(batch.table["guess"]) == list(written["guess"])


def test_binned_rows_are_those_of_the_export(flows, tmp_path):
    holed = flows.assign(bytes_sent=flows["bytes_sent"].mask(flows.index % 7 == 0))
    result = leanset.reduce(holed, k=4, export=tmp_path / "bins.csv")
    pd.testing.assert_frame_equal(result.binned, pd.read_csv(tmp_path / "bins.csv"),
                                  check_dtype=False, check_categorical=False)
    with pytest.raises(AttributeError, match="see `binned`"):
        result.rows


def test_findings_are_those_of_the_export(flows, tmp_path):
    result = leanset.audit(flows[:2000], test=flows[1900:2500], trees=5,
                           export=tmp_path / "findings.csv")
    written = pd.read_csv(tmp_path / "findings.csv", dtype={"other_row": "Int64", "suggested": str})
    pd.testing.assert_frame_equal(result.findings, written.fillna({"suggested": ""}),
                                  check_dtype=False, atol=1e-3)
    duplicates = result.findings.query("finding == 'duplicate'")
    assert list(duplicates["source_row"]) == list(np.flatnonzero(flows[:2000].duplicated()))
    assert result.table["rows"].to_dict() == flows["class"][:2000].value_counts().to_dict()
    result.plot().savefig(io.BytesIO(), format="pdf")

    apart = np.repeat([0, 10], 20)
    clean = pd.DataFrame(np.random.default_rng(1).random((40, 12)) + apart[:, None])
    nothing = leanset.audit(clean, np.where(apart, "a", "b"), keep=list(clean), trees=5).findings
    assert nothing.empty and list(nothing) == list(written)


def test_what_a_command_lacks_is_named(curve):
    for name in "rows", "binned", "findings", "predictions":
        with pytest.raises(AttributeError, match="only"):
            getattr(curve, name)
    with pytest.raises(KeyError, match="the tables are .*forecast-by-series"):
        curve.tables["forecast"]
    with pytest.raises(leanset.UsageError, match="the figures are .*curves"):
        curve.plot("nothing")
    with pytest.raises(leanset.UsageError, match="8 panels"):
        curve.plot(ax=plt.gca())


@pytest.mark.parametrize("archive, name", [
    ("format-2/curve.h5", "overlap"), ("format-2/picked.h5", None), ("format-2/keep.h5", None),
    ("format-2/evaluate.h5", None), ("format-1/rank.h5", None), ("format-1/compare.h5", None)])
def test_each_kind_of_figure_is_drawn(archive, name, tmp_path):
    run("report", ROOT / "tests/archives" / archive, "--figures", tmp_path)
    result = sample(archive)
    assert sorted(result.figures) == sorted(file.stem for file in tmp_path.iterdir())
    figure = result.plot(name)
    assert all(ax.has_data() for ax in figure.axes)
    figure.savefig(io.BytesIO(), format="pdf")


def test_a_figure_shows_the_numbers_in_the_style_of_the_caller(curve, tmp_path):
    with plt.rc_context({"axes.prop_cycle": "cycler(color=['#123456', 'red'])"}):
        figure, ax = plt.subplots()
        assert curve.plot("curve-dos", ax=ax) is figure
    [measured] = [line for line in ax.lines if line.get_label() == "measured"]
    points = curve.tables["points-by-sizes-series"].query("series == 'DoS'")
    np.testing.assert_array_equal(measured.get_xydata(), points[["sizes", "mean"]])
    assert matplotlib.colors.to_hex(measured.get_color()) == "#123456"
    figure.savefig(tmp_path / "dos.pdf")
    assert (tmp_path / "dos.pdf").read_bytes().startswith(b"%PDF")

    both = leanset.plot({"_mine": curve, "other": sample("format-2/curve.h5")}, "curve-dos")
    assert {"_mine", "other"} <= {text.get_text() for text in both.axes[0].get_legend().get_texts()}


def test_a_figure_of_many_classes_is_cut_short():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"size": random.normal(size=1500), "class": np.arange(1500) % 150})
    result = leanset.reduce(frame.replace({"class": {n: f"class {n}" for n in range(150)}}))
    figure = result.plot("rows-by-class")
    assert [text.get_text() for text in figure.texts] == ["Rows by class: the first 100 of 150"]
    assert len(figure.axes[0].patches) == 3 * 100 and len(result.table) == 150


def test_names_stay_text(flows):
    result = small_curve(flows.replace({"class": ODD_CLASSES}))
    assert set(result.table.index) == {"Normal", *ODD_CLASSES.values()}
    shown = result._repr_html_()
    assert "<b>" not in shown and "&#60;b&#62;&#38;amp;" in shown
    with plt.rc_context({"svg.fonttype": "none"}):
        drawn = io.StringIO()
        result.plot("classes").savefig(drawn, format="svg")
    assert "$5 or $^{" in drawn.getvalue()


def test_the_display_is_the_short_answer(curve, tmp_path):
    curve.save(tmp_path / "curve.h5")
    printed = run("report", tmp_path / "curve.h5").stdout.rsplit("\n", 2)[0]
    assert repr(curve).split() == re.sub(r"--(\w+)", r"`\1`", printed).split()
    assert curve.to_latex() == run("report", tmp_path / "curve.h5", "--latex", "-").stdout
    assert len(curve.text(details=True)) > 2 * len(curve.text())
    answer = curve._repr_html_().split("\n", 1)[1].removesuffix("</div>")
    assert "<table>" in answer and answer in curve.to_html()


def test_saving_loading_and_pickling_lose_nothing(flows, tmp_path):
    result = leanset.reduce(flows, k=4, holdout="30%", trees=5)
    result.save(tmp_path / "first.h5")
    with pytest.raises(leanset.Error, match="overwrite"):
        result.save(tmp_path / "first.h5")
    loaded = leanset.load(tmp_path / "first.h5")
    loaded.save(tmp_path / "first.h5", overwrite=True)
    pickle.loads(pickle.dumps(loaded)).save(tmp_path / "second.h5")
    assert_same_archives(tmp_path / "first.h5", tmp_path / "second.h5")
    pd.testing.assert_frame_equal(loaded.binned, result.binned)

    (tmp_path / "cut.h5").write_bytes((tmp_path / "first.h5").read_bytes()[:-2000])
    with pytest.raises(leanset.Error, match="cut.h5"):
        leanset.load(tmp_path / "cut.h5")


def test_results_outlive_their_frame(synth):
    frame = pd.read_csv(synth(4000))
    result = leanset.reduce(frame, k=4)
    expected = result.binned
    frame.iloc[:, 0] = -1
    del frame
    gc.collect()
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).binned, expected)
