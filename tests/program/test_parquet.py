"""Parquet reads as the same table in CSV does, and every export can be Parquet."""

import datetime
import decimal
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from conftest import PROGRAM, assert_same_archives, refusal, run, run_json

OF_THE_FILE = ("@job", "@command", "data/input")
HAS_PLUGIN = any(Path(PROGRAM).parent.glob("libleanset_parquet*"))


@pytest.mark.skipif(HAS_PLUGIN, reason="this build has Parquet")
def test_a_build_without_arrow_names_both_ways(synth, tmp_path):
    (tmp_path / "flows.bin").write_bytes(b"PAR1\x15\x04" + bytes(40) + b"PAR1")
    for message in (refusal("inspect", tmp_path / "flows.bin"),
                    refusal("reduce", synth(), "--export", tmp_path / "out.parquet")):
        assert "Parquet" in message and "environment.yml" in message and "Python" in message
    assert os.listdir(tmp_path) == ["flows.bin"]


@pytest.fixture(scope="module")
def pa():
    if not HAS_PLUGIN:
        pytest.skip("this build has no Parquet")
    import pyarrow.parquet
    return pyarrow


@pytest.fixture(scope="module")
def frame(pa):
    draw, rows = np.random.default_rng(1), 3000

    def with_gaps(values, dtype):
        return pd.Series(values, dtype=dtype).mask(draw.random(rows) < 0.1)

    port = draw.choice([22, 53, 80], rows)
    return pd.DataFrame({
        "flow id": draw.integers(2**63, 2**64, rows, dtype="uint64"),
        "timestamp": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows) * 1250, "ms"),
        " rate": with_gaps(np.append(draw.exponential(size=rows - 1), np.inf), "float64"),
        "share": draw.random(rows).round(3).astype("float32"),
        "bytes": with_gaps(draw.integers(0, 4 * 10**9, rows), "UInt32"),
        "flags": draw.integers(-4, 4, rows, dtype="int8"),
        "port": port,
        "proto": with_gaps(draw.choice(["tcp", "udp", "=né, \"x\""], rows), "category"),
        "state": with_gaps(draw.choice(["S0", "SF", "REJ"], rows), "str"),
        "is_local": draw.random(rows) < 0.5,
        "label": np.where(port == 22, "ssh", draw.choice(["normal", "dos"], rows, p=[0.9, 0.1]))})


@pytest.fixture(scope="module")
def saved(frame, tmp_path_factory):
    """The frame as flows.csv and flows.parquet, and the CSV file's archive."""
    folder = tmp_path_factory.mktemp("saved")
    frame.to_csv(folder / "flows.csv", index=False)
    frame.to_parquet(folder / "flows.parquet", row_group_size=1100)
    run("inspect", folder / "flows.csv", "-o", folder / "csv.h5")
    return folder


WRITERS = {
    "one group": {},
    "many groups": {"row_group_size": 170},
    "no dictionaries": {"use_dictionary": False, "compression": "zstd"},
    "short pages, whose dictionaries overflow": {
        "data_page_size": 300, "dictionary_pagesize_limit": 900, "write_batch_size": 37},
    "pages of version 2": {"data_page_version": "2.0", "data_page_size": 500, "compression": None,
                           "write_batch_size": 50},
    "as Spark writes": {"use_deprecated_int96_timestamps": True, "store_schema": False},
}


@pytest.mark.parametrize("writer", WRITERS)
def test_it_gives_the_archive_of_the_csv_file(writer, frame, saved, tmp_path):
    frame.to_parquet(tmp_path / "flows.parquet", **WRITERS[writer])
    for threads in 1, 7:
        run("inspect", tmp_path / "flows.parquet", "--threads", threads, "-o", tmp_path / "out.h5",
            "--overwrite")
        assert_same_archives(saved / "csv.h5", tmp_path / "out.h5", ignore=OF_THE_FILE)


def test_a_model_and_the_checksum_are_the_same_at_any_rank_count(saved, tmp_path):
    job = ["--holdout", "30%", "--order-by", "timestamp", "--trees", 5, "--head", 2500, "-o"]
    run("evaluate", saved / "flows.csv", *job, tmp_path / "csv.h5")
    run("evaluate", saved / "flows.parquet", *job, tmp_path / "one.h5", "--threads", 1)
    run("evaluate", saved / "flows.parquet", *job, tmp_path / "three.h5", ranks=3)
    assert_same_archives(tmp_path / "csv.h5", tmp_path / "three.h5", ignore=OF_THE_FILE)
    assert_same_archives(tmp_path / "one.h5", tmp_path / "three.h5", ignore=OF_THE_FILE[:2])


def test_a_folder_of_parts_is_one_table(frame, saved, tmp_path):
    parts = tmp_path / "flows.parquet"
    parts.mkdir()
    for name, rows in enumerate([frame[:900], frame[:0], frame[900:]]):
        rows.to_parquet(parts / f"part-{name}.parquet", index=name == 2)
    (parts / "_SUCCESS").touch()
    (parts / ".part-0.parquet.crc").write_bytes(b"crc\0")
    run("inspect", parts, "-o", tmp_path / "out.h5")
    assert_same_archives(saved / "csv.h5", tmp_path / "out.h5", ignore=OF_THE_FILE)


def test_the_folders_of_partitions_are_columns(frame, tmp_path):
    frame = frame.assign(label=frame.label.replace("dos", "DoS / Hulk"))
    frame.to_parquet(tmp_path / "seed=1", partition_cols=["label", "port"])
    data = run_json("inspect", tmp_path / "seed=1")["data"]
    assert dict(zip(data["classes"], data["class_counts"])) == frame.label.value_counts().to_dict()
    assert "port" in data["features"] and "seed" not in data["features"]


def test_a_stored_index_is_no_feature(frame, saved, tmp_path):
    features = run_json("inspect", saved / "flows.csv")["data"]["features"]
    shuffled = frame.sample(frac=0.5, random_state=1)
    for name in None, "__null_dask_index__", "capture":
        shuffled.rename_axis(name).to_parquet(tmp_path / "flows.parquet")
        data = run_json("inspect", tmp_path / "flows.parquet")["data"]
        assert data["features"] == features
    assert dict(zip(data["left_out"], data["left_out_reasons"]))["capture"] == "the stored index"


def test_nested_and_rare_types_become_cells(pa, tmp_path):
    day = datetime.datetime(1969, 12, 31, 23, 59, 58, 500000, datetime.timezone.utc)
    columns = {
        "flow": ([{"bytes": 5}, None], ["5", ""]),
        "ports": ([[80, 443], []], ["80,443", ""]),
        "cost": ([decimal.Decimal("-1.25"), decimal.Decimal("30.50")], ["-1.25", "30.50"]),
        "half": (np.array([0.5, 2], "float16"), ["0.5", "2"]),
        "raw": ([b"a\0", b"b"], ["a\\x00", "b"]),
        "seen": ([day, None], ["1969-12-31 23:59:58.500000+00:00", ""]),
        "day": ([day.date(), None], ["1969-12-31", ""]),
        "clock": ([datetime.time(1, 2, 3), None], ["01:02:03", ""]),
        "nothing": ([None, None], ["", ""]),
        "label": (["a", "b"], ["a", "b"])}
    path = tmp_path / "flows.parquet"
    pa.parquet.write_table(pa.concat_tables(
        [pa.table({name: pair[0] for name, pair in columns.items()})] * 20), path)
    run("predict", path, "--on", path, "--trees", 3, "--threads", 3, "--export", tmp_path / "a.csv")
    found = pd.read_csv(tmp_path / "a.csv", dtype=str, keep_default_na=False)
    for name, (_, cells) in columns.items():
        assert list(found["flow.bytes" if name == "flow" else name]) == cells * 20, name


def test_rows_are_exported_whole_with_their_types(frame, saved, tmp_path):
    path, out = saved / "flows.parquet", tmp_path / "out.parquet"
    job = ["--trees", 5, "--export", out, "--overwrite"]

    def check(wanted):
        found = pd.read_parquet(out)
        pd.testing.assert_frame_equal(found[wanted.columns], wanted.reset_index(drop=True),
                                      check_categorical=False, check_dtype=False, check_exact=True)
        for name in {"flow id", "timestamp", "share", "flags", "is_local"} & set(wanted.columns):
            assert found[name].dtype == wanted[name].dtype
        return found

    kept = run_json("reduce", path, "--auto", "--max-loss", 0.2, *job)["reduction"]["source_rows"]
    check(frame.iloc[kept])
    run("predict", saved / "flows.csv", "--on", path, *job, ranks=2)
    assert list(check(frame).predicted == "ssh") == list(frame.port == 22)
    run("pick", saved / "flows.csv", "--head", 500, "--from", path, "-n", 30, *job)
    batch = pd.read_parquet(out)
    check(frame.iloc[batch.source_row].drop(columns="label"))
    assert len(batch) == 30 and batch.label.isna().all()
    batch.assign(label="dos").to_parquet(out)
    assert run_json("inspect", path, out)["data"]["rows"] == len(frame) + 30


def test_every_export_holds_what_its_csv_file_does(pa, synth, tmp_path):
    commands = [["synth", "--rows", 500], ["reduce", synth(), "-o", tmp_path / "reduction.h5"],
                ["apply", tmp_path / "reduction.h5", synth()],
                ["predict", synth(), "--on", synth(), "--trees", 3],
                ["pick", synth(), "--from", synth(seed=2), "-n", 9, "--trees", 3]]
    for command in commands:
        for name in "out.csv", "out.parquet":
            run(*command, "--export", tmp_path / name, "--overwrite")
        found = pd.read_parquet(tmp_path / "out.parquet")
        wanted = pd.read_csv(tmp_path / "out.csv", float_precision="round_trip")
        assert len(found) > 0
        pd.testing.assert_frame_equal(found.dropna(axis=1, how="all"),
                                      wanted.dropna(axis=1, how="all"), check_exact=True)
    assert sorted(os.listdir(tmp_path)) == ["out.csv", "out.parquet", "reduction.h5"]


def test_a_damaged_file_gets_one_message(frame, tmp_path):
    path = tmp_path / "flows.parquet"
    frame.to_parquet(path, write_page_checksum=True, compression=None)
    whole = path.read_bytes()
    assert "Parquet in a pipe" in refusal("inspect", "-", stdin=whole)
    for contents in whole[:-100], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]:
        path.write_bytes(contents)
        assert "Parquet file is damaged" in refusal("inspect", path, ranks=2)


def test_the_program_starts_without_arrow_and_finds_it_once_installed(pa, saved, tmp_path):
    assert "libarrow" not in subprocess.check_output(["ldd", PROGRAM], text=True)
    subprocess.run([shutil.which("cmake"), "--install", Path(PROGRAM).parent, "--prefix", tmp_path,
                    "--component", "program"], check=True, capture_output=True)
    subprocess.run([tmp_path / "bin/leanset", "inspect", saved / "flows.parquet"], check=True,
                   capture_output=True)
