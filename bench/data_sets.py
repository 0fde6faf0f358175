"""The tables that benchmarks run on, public and synthetic. The label is `class`."""

import tomllib
import zipfile
from pathlib import Path

import numpy as np
import polars as pl

KDD_TRAINING = "kdd99/kddcup.data_10_percent.gz"
KDD_TEST = "kdd99/corrected.gz"
NSL_TRAINING = "nsl-kdd/KDDTrain+.txt.gz"
NSL_TEST = "nsl-kdd/KDDTest+.txt.gz"
UNSW = "unsw-nb15/UNSW_NB15_training-set.zip"
CIC = "cic-ids2017/by-class/*.csv.gz"
KDD_LAYOUT = Path(__file__).resolve().parents[1] / "src/roles/layouts/kdd.toml"


def kdd(path: Path) -> pl.DataFrame:
    """A file of KDD'99 or NSL-KDD, with a class for each attack."""
    frame = pl.read_csv(path, has_header=False, infer_schema_length=None)
    return frame.select(*frame.columns[:41],
                        pl.col(frame.columns[41]).str.strip_suffix(".").alias("class"))


def kdd_families(path: Path) -> pl.DataFrame:
    families = tomllib.loads(KDD_LAYOUT.read_text())["families"]
    family_of = {name: family for family in families for name in families[family]}
    return kdd(path).with_columns(pl.col("class").replace_strict(family_of))


def binary_kdd(path: Path) -> pl.DataFrame:
    attack = pl.when(pl.col("class") == "normal").then(pl.lit("normal")).otherwise(pl.lit("attack"))
    return kdd(path).with_columns(attack.alias("class"))


def unsw_nb15(data: Path) -> pl.DataFrame:
    with zipfile.ZipFile(data / UNSW) as packed:
        frame = pl.read_csv(packed.read(packed.namelist()[0]), infer_schema_length=None)
    return frame.drop("id", "label").rename({"attack_cat": "class"})


def cic_ids2017(data: Path) -> pl.DataFrame:
    """The measurements alone: no ids, addresses, times or second label. Infinity is missing."""
    frame = pl.concat([pl.read_csv(path, infer_schema_length=None)
                       for path in sorted(data.glob(CIC))], how="vertical_relaxed")
    numbers = frame.drop("id", "Flow ID", "Src IP", "Src Port", "Dst IP", "Timestamp", "Label",
                         "Attempted Category", strict=False).cast(pl.Float64)
    return numbers.select(pl.when(pl.all().is_finite()).then(pl.all())).with_columns(
        frame["Label"].alias("class"))


def floats(rows: int, columns: int, seed: int = 1) -> pl.DataFrame:
    """Synthetic: five normal clouds, whose centres differ in ten columns. No value repeats."""
    centres = np.random.default_rng(0).normal(size=(5, columns))
    centres[:, np.arange(columns) % (columns // 10) != 0] = 0
    random = np.random.default_rng(seed)
    labels = random.integers(5, size=rows)
    values = (centres[labels] + random.normal(size=(rows, columns))).round(10)
    frame = pl.DataFrame(values, schema=[f"x{column}" for column in range(columns)], orient="row")
    return frame.with_columns(("c" + pl.Series(labels).cast(pl.String)).alias("class"))


def with_holes(frame: pl.DataFrame, share: float) -> pl.DataFrame:
    """Each cell but the label goes missing, at random."""
    random = np.random.default_rng(1)
    return frame.with_columns(
        pl.when(pl.Series(random.random(len(frame)) >= share)).then(pl.col(name))
        for name in frame.columns if name != "class")


def with_names(frame: pl.DataFrame, values: int) -> pl.DataFrame:
    """Adds a synthetic nominal column, in which each name belongs mostly to one class."""
    random = np.random.default_rng(1)
    place = frame["class"].rank("random", seed=1).to_numpy().astype(np.int64) - 1
    codes = np.where(random.random(len(frame)) < 0.8, place * values // len(frame),
                     random.integers(values, size=len(frame)))
    return frame.insert_column(0, ("agent-" + pl.Series(codes).cast(pl.String)).alias("agent"))


def split(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A random 70% to train on and the rest to test on, both shuffled."""
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1)
    rows = len(frame) * 7 // 10
    return shuffled[:rows], shuffled[rows:]


def write_arff(frames: dict[Path, pl.DataFrame]) -> None:
    """Weka needs the same header on a training file and its test file, and the class last."""
    whole = pl.concat(frames.values()).select(pl.exclude("class"), "class")
    header = "@relation table\n"
    for number, column in enumerate(whole):
        names = column.drop_nulls().unique().sort() if column.dtype == pl.String else None
        kind = "numeric" if names is None else "{" + ",".join(f'"{name}"' for name in names) + "}"
        header += f"@attribute a{number} {kind}\n"
    for path, frame in frames.items():
        with path.open("wb") as file:
            file.write(f"{header}@data\n".encode())
            file.flush()
            frame.select(whole.columns).write_csv(file, include_header=False, null_value="?",
                                                  quote_style="non_numeric")
