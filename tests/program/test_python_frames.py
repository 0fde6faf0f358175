"""Frames, tables and arrays give what their CSV files give."""

import decimal

import numpy as np
import pandas as pd
import pytest
from conftest import archive_contents
from python_helpers import archive_of_program, assert_same_results, flows
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import leanset

ROWS = 5000


def odd_frame():
    random = np.random.default_rng(1)
    frame = flows(ROWS)
    holes = random.random(ROWS) < 0.1
    small = random.integers(0, 9, ROWS)
    times = pd.Series(pd.date_range("2017-03-25", periods=ROWS, freq="61500ms"))
    return pd.DataFrame({
        "float32": random.lognormal(0, 12, ROWS).astype(np.float32),
        "with inf": np.where(holes, np.inf, random.normal(size=ROWS)),
        "int8": (small - 4).astype(np.int8),
        "uint64": random.integers(0, 9, ROWS).astype(np.uint64) + np.uint64(2**63),
        "Int64": pd.Series(random.integers(0, 99, ROWS), dtype="Int64").mask(holes),
        "Float32": pd.Series(random.random(ROWS), dtype="Float32").mask(holes),
        "bool": random.random(ROWS) < 0.5,
        "boolean": pd.Series(random.random(ROWS) < 0.5, dtype="boolean").mask(holes),
        "string": pd.Series(random.choice(["é", "b,c", "NA"], ROWS), dtype="string").mask(holes),
        "objects": np.array(["a", None, "b", np.nan, "".join("bb"), "bb"], object)[small % 6],
        "new objects": [f"port {number}" for number in small],
        "category": pd.Categorical(random.choice(["x", "y"], ROWS), categories=["z", "y", "x"]),
        "ports": pd.Categorical(random.choice([80, 443, 53], ROWS)),
        "Flow ID": [f"flow-{row}" for row in range(ROWS)],
        "seen": times.mask(holes),
        "Timestamp": times.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin"),
        "day": times.dt.floor("D"),
        **frame})


def assert_same_as_file(data, frame, folder, command="inspect", flags="", **keywords):
    frame.to_csv(folder / "frame.csv", index=False)
    assert_same_results(getattr(leanset, command)(data, **keywords),
                        archive_of_program(folder, command, folder / "frame.csv", *flags.split()),
                        folder)


@pytest.mark.parametrize("command, flags, keywords", [
    ("inspect", "", {}), ("reduce", "", {}),
    ("curve", "--trees 2 --repeats 1", {"trees": 2, "repeats": 1, "threads": 3}),
    ("evaluate", "--trees 2 --holdout 30% --order-by Timestamp --nominal ports,uint64",
     {"trees": 2, "holdout": 0.3, "order_by": "Timestamp", "nominal": ["ports", "uint64"]})])
def test_every_type_of_column_and_the_frame_stays_as_it_was(tmp_path, command, flags, keywords):
    frame = odd_frame()
    frame["mixed"] = pd.Series([1, "a", None, "b", [2], True, "c", 2.5] * (ROWS // 8))
    frame["decimals"] = [decimal.Decimal(row % 7) / 4 for row in range(ROWS)]
    frame["boxed"] = pd.Series(np.arange(ROWS) % 13, dtype=object)
    frame = frame[[*frame.columns.drop("Label"), "Label"]]
    frame.index = pd.MultiIndex.from_arrays([np.arange(ROWS) % 3, frame["Label"]], names=["a", "b"])
    before = frame.copy()
    assert_same_as_file(frame, frame, tmp_path, command, flags, **keywords)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("library", ["polars", "pyarrow", "pandas on Arrow"])
def test_polars_and_arrow(tmp_path, library):
    arrow = pytest.importorskip("pyarrow")
    frame = odd_frame()
    frame.index = frame.index * 7 % 1000
    table = arrow.Table.from_pandas(frame)
    table = arrow.concat_tables([table[:1000], table[1000:]])
    data = (pytest.importorskip("polars").from_arrow(table) if library == "polars" else
            table if library == "pyarrow" else table.to_pandas(types_mapper=pd.ArrowDtype))
    assert_same_as_file(data, frame, tmp_path)
    assert_same_as_file(data, frame, tmp_path, "curve", "--trees 2 --repeats 1", trees=2, repeats=1)


def test_a_parquet_file_and_its_stored_index(tmp_path):
    pytest.importorskip("pyarrow")
    frame = flows().sort_values("Label")
    frame.to_parquet(tmp_path / "flows.parquet")
    assert_same_as_file(tmp_path / "flows.parquet", frame, tmp_path)


def test_times_are_exported_as_times(tmp_path):
    frame = odd_frame()[:50]
    frame["seen"] -= pd.Timedelta(days=20000)
    leanset.predict(flows(), on=frame, trees=1, export=tmp_path / "scored.csv")
    written = pd.read_csv(tmp_path / "scored.csv", dtype={"uint64": np.uint64})
    for name in "seen", "day", "Timestamp":
        read, given = (pd.to_datetime(side[name], utc=True) for side in (written, frame))
        assert list(read.dropna()) == list(given.dropna())
    assert written["float32"].astype(np.float32).equals(frame["float32"])
    assert written["uint64"].equals(frame["uint64"])


@pytest.mark.parametrize("names", [
    ["a", "a", " a", "Label"], [0, 1, 2, 3], [7, 2.5, "x,y", "Label"]])
def test_odd_names(tmp_path, names):
    frame = flows().set_axis(names, axis=1)
    assert_same_as_file(frame, frame, tmp_path)


def test_a_number_is_the_frames_own_name_for_a_column(tmp_path):
    frame = flows()[["Label", "proto", "duration", " bytes"]].set_axis(range(4), axis=1)
    leanset.inspect(frame, label=0, drop=[2], output=tmp_path / "found.h5")
    found = archive_contents(tmp_path / "found.h5")
    assert (found["data@label"], list(found["data/features"])) == ("0", ["1", "3"])


@pytest.mark.parametrize("as_y", [list, np.array, pd.Series, pd.Categorical, pd.DataFrame])
@pytest.mark.parametrize("as_x", [np.ascontiguousarray, np.asfortranarray, np.ndarray.tolist])
def test_arrays_and_labels(tmp_path, as_x, as_y):
    frame = flows().drop(columns="proto").set_axis(["column_1", "column_2", "label"], axis=1)
    X, y = as_x(frame.iloc[::-1, :2].to_numpy()[::-1]), as_y(list(frame["label"]))
    assert_same_results(leanset.evaluate(X, y, test=(X[:200], y[:200]), trees=2),
                        leanset.evaluate(frame, test=frame[:200], trees=2), tmp_path)


def test_labels_go_by_position_and_never_stay_among_the_features(tmp_path):
    frame = flows()
    expected = leanset.inspect(frame)
    labels = frame["Label"].set_axis(frame.index[::-1])
    assert_same_results(leanset.inspect(frame.drop(columns="Label"), labels), expected, tmp_path)
    assert_same_results(leanset.inspect(frame, labels), expected, tmp_path)


@pytest.mark.parametrize("binary, fine", [("label", "kind"), ("Label", "kind"), ("flag", "label")])
def test_an_unnamed_y_finds_its_own_column_in_a_whole_frame(tmp_path, binary, fine):
    X = flows()
    y = X.pop("Label")
    whole = X.assign(**{binary: (y != "normal").astype(int), fine: y})
    for name in binary, fine:
        y = whole[name].to_numpy()
        assert_same_results(leanset.evaluate(X, y, test=whole, trees=2),
                            leanset.evaluate(X, y, test=(X, y), trees=2), tmp_path,
                            ignore=["@job", "test_data/input"])
    numbered = pd.factorize(y)[0]
    for test in whole, whole.drop(columns=binary):
        with pytest.raises(leanset.Error, match="`y` has no name.*test=\\(X, y\\)"):
            leanset.evaluate(X, numbered, test=test)
    with pytest.raises(leanset.Error, match="which column of `calibrate`"):
        leanset.predict(X, numbered, on=X, fpr=0.1, calibrate=whole)


def headerless_kdd():
    """Synthetic, in the layout of NSL-KDD: 41 features, the label and the difficulty."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, 99, (300, 43)))
    frame[1], frame[2], frame[3] = random.choice(["tcp", "udp"], 300), "http", "SF"
    frame[41] = np.where(frame[4] > 50, "neptune", "normal")
    return frame


@pytest.mark.parametrize("as_y", [pd.Series, np.array])
def test_labels_go_back_to_their_place_among_numbered_columns(tmp_path, as_y):
    frame = headerless_kdd()
    X, y = frame.drop(columns=41), as_y(frame[41])
    whole = leanset.evaluate(frame, test=frame[:99], trees=2)
    assert "difficulty" in list(whole.tables["data-by-left_out"]["left_out"])
    assert_same_results(leanset.evaluate(X, y, test=(X[:99], y[:99]), trees=2), whole, tmp_path)
    expected = leanset.predict(frame, on=frame, trees=2).predictions
    for features in X, X.drop(columns=42):
        assert leanset.predict(features, y, on=features, trees=2).predictions.equals(expected)
        assert leanset.HDR(k=3).fit(features, y).transform(features).shape[0] == len(frame)


def test_a_pipeline_gets_numbered_columns_under_their_numbers():
    frame = pd.concat([headerless_kdd()] * 9).sort_values(41)
    pipeline = make_pipeline(FunctionTransformer(lambda X: X.loc[:, [4]]), DecisionTreeClassifier())
    scored = leanset.predict(frame, on=frame, classifier=pipeline, classes="raw").predictions
    assert list(scored["predicted"]) == list(frame[41])


def test_bytes_durations_lists_of_frames_and_levels_of_the_index(tmp_path):
    plain = flows().assign(day=np.arange(600) // 50, duration=lambda f: (f["duration"] * 8).round())
    odd = plain.assign(proto=plain["proto"].map(str.encode),
                       duration=pd.to_timedelta(plain["duration"], unit="s"))
    assert_same_results(leanset.inspect([odd[:100], odd[100:].iloc[:, ::-1]]),
                        leanset.inspect(plain), tmp_path)
    options = {"holdout": 0.3, "group_by": "day", "trees": 2}
    assert_same_results(leanset.evaluate(plain.set_index("day"), **options),
                        leanset.evaluate(plain.set_index("day").reset_index(), **options), tmp_path)


@pytest.mark.parametrize("frame, words", [
    (flows()[:0], "no .*rows"), (pd.DataFrame(), "no columns"),
    (flows().assign(duration=[1.5] * 599 + ["slow"]), "row 599.*duration.*slow")])
def test_a_bad_frame_is_refused_with_the_cause(frame, words):
    with pytest.raises(leanset.Error, match=words):
        leanset.inspect(frame)
