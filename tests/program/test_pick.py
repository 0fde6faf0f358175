"""A team's week of labelling, through the real program."""

import csv
import gzip
import html
import io
import re
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest

from conftest import assert_same_archives, refusal, run, run_json, texts

FEATURES = ["proto", "bytes", "rate", "gap"]
ADDED = ["source_row", "source", "guess", "reason"]
REASON = re.compile(r"random|unlike anything labelled|unsure between .+ and .+|like the rare .+")


def flows(rows, seed, shares=(0.7, 0.2, 0.09, 0.01)):
    """Synthetic, as text. Benign, Flood and Scan overlap, and Worm lies far from them."""
    random = np.random.default_rng(seed)
    kind = random.choice(4, rows, p=shares)
    return pd.DataFrame({
        "Flow ID": [f"{seed}-{row:06}" for row in range(rows)],
        "Src IP": [f"10.0.{seed}.{host}" for host in random.integers(1, 255, rows)],
        "Timestamp": pd.date_range("2024-03-01", periods=rows, freq="1min").astype(str),
        "proto": random.choice(["tcp", "udp"], rows),
        "bytes": np.exp(random.normal(np.array([6, 8, 6, 16])[kind], 0.8)).astype(int),
        "rate": [repr(float(x)) for x in random.normal(np.array([5, 5, 8, 40])[kind])],
        "gap": [repr(float(x)) for x in random.exponential(1e-3, rows)],
        "Label": np.array(["Benign", "Flood", "Scan", "Worm"])[kind]}).astype(str)


def read(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def save(frame, path):
    frame.to_csv(path, index=False)
    return path


def pick(path, *arguments, **options):
    run("pick", *arguments, "--export", path, "--overwrite", **options)
    return read(path)


def positions(batch):
    return batch["source_row"].astype(int).to_numpy()


def filled_in(batch, labels, label="Label"):
    return batch.assign(**{label: np.asarray(labels)[positions(batch)]})


def save_as_a_spreadsheet(batch, path):
    """Sorted, with a byte order mark, semicolons, CRLF, short decimal commas and empty rows."""
    short = {name: [f"{float(cell):.6G}".replace(".", ",") for cell in batch[name]]
             for name in ("rate", "gap")}
    text = batch.assign(**short).sort_values("reason").to_csv(index=False, sep=";")
    text += (";" * (batch.shape[1] - 1) + "\n") * 3
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    return path


@pytest.fixture
def pool():
    return flows(1500, 1)


@pytest.fixture
def inputs(tmp_path, pool):
    """DATA and a pool, whose labels are still in it."""
    return [save(flows(120, 2, (0.7, 0.25, 0.05, 0)), tmp_path / "start.csv"),
            "--from", save(pool, tmp_path / "pool.csv")]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "batch.csv"


def test_the_batch_has_the_pools_rows_and_what_an_analyst_needs(inputs, pool, out, tmp_path):
    archive = tmp_path / "pick.h5"
    answer = run("pick", *inputs, "-n", 60, "--export", out, "-o", archive,
                 "--html", tmp_path / "pick.html").stdout
    batch = read(out)
    assert list(batch) == [*pool, *ADDED]
    assert len(batch) == 60 and (batch["Label"] == "").all()
    kept = pool.columns.drop("Label")
    assert batch[kept].equals(pool[kept].iloc[positions(batch)].reset_index(drop=True))
    assert list(batch["source"]) == [f"{inputs[-1]}:{row + 2}" for row in positions(batch)]
    assert set(batch["guess"]) <= {"Benign", "Flood", "Scan"}
    assert all(map(REASON.fullmatch, batch["reason"]))
    assert (batch["reason"] == "random").sum() == 6
    assert "Worm" in set(pool["Label"][positions(batch)])

    with h5py.File(archive) as file:
        assert list(file["batch/source_rows"]) == list(positions(batch))
        assert texts(file["batch/guesses"]) == list(batch["guess"])
        assert [word.split("_")[0] for word in texts(file["batch/reasons"])] == [
            reason.split()[0] for reason in batch["reason"]]
    assert "Picked 60 rows" in answer and re.search(r"random, to test on +6\n", answer)
    assert "With this batch you have 6;" in " ".join(answer.split())
    assert len(answer.splitlines()) <= 24
    assert run("report", archive).stdout == answer


def test_picked_rows_are_harder_than_the_random_share(inputs, pool, out):
    batch = filled_in(pick(out, *inputs, "-n", 300, "--random", "50%"), pool["Label"])
    errors = (batch["guess"] != batch["Label"]).groupby(batch["reason"] == "random").mean()
    assert errors[False] > 1.5 * errors[True]


@pytest.mark.parametrize("data", ["labelled", "unlabelled", "none"])
def test_a_pools_labels_cannot_change_a_pick(data, pool, out, tmp_path):
    def with_second_labels(frame):
        return frame.assign(is_attack=(frame["Label"] != "Benign").astype(int))

    start = with_second_labels(flows(120, 2))
    start = start if data == "labelled" else start.assign(Label="", is_attack="")
    arguments = [] if data == "none" else [save(start, tmp_path / "start.csv")]
    # Were the labels read, `kind` would be left out for encoding them, or else for other rows.
    pool = with_second_labels(pool)
    if data == "none":
        pool.insert(3, "kind", pool["Label"].factorize()[0])
    shuffled = pool.sample(frac=1, random_state=1).reset_index(drop=True)
    variants = [pool,
                pool.assign(Label=shuffled["Label"], is_attack=shuffled["is_attack"]),
                pool.assign(Label=[f"class {row}" for row in pool.index], is_attack="yes"),
                pool.assign(Label=pool["Label"].where(pool.index < 30, "")),
                pool.drop(columns=["Label", "is_attack"])]
    written = []
    for variant in variants:
        batch = pick(out, *arguments, "--from", save(variant, tmp_path / "pool.csv"), "-n", 40)
        assert (batch.filter(["Label", "label", "is_attack"]) == "").all(axis=None)
        written.append((out.read_bytes(), batch[ADDED]))
    assert len({text for text, _ in written[:-1]}) == 1
    assert written[-1][1].equals(written[0][1])


def test_a_column_that_encodes_the_label_changes_no_pick_and_is_not_shown(pool, out, tmp_path):
    def coded(frame):
        return frame.assign(verdict=frame["Label"].map(lambda label: label[0]))

    start = save(coded(flows(120, 2)), tmp_path / "start.csv")
    first, second = (pick(out, start, "--from", save(variant, tmp_path / "pool.csv"))
                     for variant in (coded(pool), pool.assign(verdict="B")))
    assert first.equals(second) and (first["verdict"] == "").all()


def test_labels_of_the_random_share_teach_nothing(inputs, pool, out, tmp_path):
    first = filled_in(pick(out, *inputs, "--random", "40%"), pool["Label"])
    is_random = first["reason"] == "random"

    def next_batch(labels):
        earlier = save(first.assign(Label=labels), tmp_path / "first.csv")
        return pick(out, inputs[0], earlier, *inputs[1:])

    true = next_batch(first["Label"])
    assert true.equals(next_batch(first["Label"].mask(is_random, "Another")))
    assert not true.equals(next_batch(first["Label"].where(is_random, "Another")))


@pytest.mark.parametrize("how", ["whole", "in part", "blank", "spreadsheet"])
def test_no_label_is_spent_on_a_copy(how, out, tmp_path):
    distinct = flows(200, 1)
    pool = pd.concat([distinct, distinct[:150], distinct[100:]], ignore_index=True)
    pool["Flow ID"] = pool.index
    pool_file = save(pool.drop(columns="Label"), tmp_path / "pool.csv")
    files = [save(distinct[:50], tmp_path / "start.csv")]
    seen = [distinct[:50]]
    for count in 60, 60, 30:
        results = run_json("pick", *files, "--from", pool_file, "-n", 60, "--export", out,
                           "--overwrite")["batch"]
        batch = filled_in(read(out), pool["Label"])
        assert len(batch) == count
        assert results["waiting_rows"] == sum((one["Label"] == "").sum() for one in seen)
        if how != "whole":
            batch.loc[batch.index[::1 if how == "blank" else 2], "Label"] = ""
        seen.append(batch)
        saver = save_as_a_spreadsheet if how == "spreadsheet" else save
        files.append(saver(batch, tmp_path / f"batch-{len(files)}.csv"))
    assert not pd.concat(seen).duplicated(FEATURES).any()
    answer = run("pick", *files, "--from", pool_file, "--export", out, "--overwrite").stdout
    assert "Picked nothing" in answer and read(out).empty


def test_rows_that_differ_by_more_than_rounding_are_no_copies(out, tmp_path):
    known = [(5000000, 0.333333, "a"), (7, 1.23457e12, "b")]
    rounded = [(5000000, 1 / 3), (7, 1234567890123)]
    different = [(5000001, 1 / 3), (5000000, 0.33334), (7, 1 / 3), (7, 1234597890123)]
    batch = pick(out, save(pd.DataFrame(known, columns=["x", "y", "label"]), tmp_path / "data.csv"),
                 "--from", save(pd.DataFrame(rounded + different, columns=["x", "y"]),
                                tmp_path / "pool.csv"))
    assert list(positions(batch)) == [2, 3, 4, 5]


def test_a_pool_may_have_words_where_the_labelled_rows_have_nothing(pool, out, tmp_path):
    start = save(flows(120, 2).assign(method=""), tmp_path / "start.csv")
    pool["method"] = np.where(pool.index % 50, "", "POST")
    batch = pick(out, start, "--from", save(pool, tmp_path / "pool.csv"), "--threads", 3)
    assert "POST" in set(batch["method"])


@pytest.mark.parametrize("in_pool, in_batch", [(str, str.upper), (str.lower, str.title),
                                               (str.upper, str.title)])
def test_a_batch_may_come_back_with_truth_values_spelt_otherwise(out, tmp_path, in_pool, in_batch):
    pool = flows(100, 3).assign(local=lambda rows: (rows.proto == "tcp").astype(str).map(in_pool))
    pool["local"] = np.random.default_rng(1).permutation(pool["local"])
    path = save(pool, tmp_path / "pool.csv")
    batch = filled_in(pick(out, "--from", path, "-n", 40), pool["Label"])
    done = save(batch.assign(local=batch["local"].map(in_batch)), tmp_path / "done.csv")
    rest = pick(out, done, "--from", path, "-n", 100)
    assert sorted([*positions(batch), *positions(rest)]) == list(range(100))


def test_a_second_label_stays_hidden_when_only_the_batches_are_given(out, tmp_path):
    start, pool = (rows.assign(verdict=rows["Label"]) for rows in (flows(100, 4), flows(300, 5)))
    path = save(pool, tmp_path / "pool.csv")
    batch = pick(out, save(start, tmp_path / "start.csv"), "--from", path, "-n", 40)
    done = save(filled_in(batch, pool["Label"]), tmp_path / "done.csv")
    second = pick(out, done, "--from", path, "-n", 40, "--threads", 3)
    assert set(batch["verdict"]) == set(second["verdict"]) == {""}
    assert not set(positions(batch)) & set(positions(second))
    save(pool.assign(verdict=pool["verdict"].to_numpy()[::-1]), path)
    assert pick(out, done, "--from", path, "-n", 40).equals(second)


def test_a_small_pool_gives_what_it_has(pool, out, tmp_path):
    path = save(pd.concat([pool[:30]] * 3), tmp_path / "pool.csv")
    answer = run("pick", "--from", path, "-n", 10**12, "--export", out).stdout
    assert list(positions(read(out))) == list(range(30))
    assert "fewer than the 1,000,000,000,000 rows asked for" in " ".join(answer.split())


def test_without_from_the_pool_is_the_unlabelled_rows(pool, out, tmp_path):
    is_labelled = pool.index % 10 == 0
    data = save(pool.assign(Label=pool["Label"].where(is_labelled, "")), tmp_path / "data.csv")
    first = pick(out, data, "-n", 700)
    assert not is_labelled[positions(first)].any()
    assert list(first["Flow ID"]) == list(pool["Flow ID"][positions(first)])

    # Blank rows of a batch are not in the pool, whether it comes before the data or after.
    first = filled_in(first, pool["Label"].where(pool.index % 2 == 1, ""))
    earlier = save_as_a_spreadsheet(first, tmp_path / "first.csv")
    rest = set(pool["Flow ID"][~is_labelled]) - set(first["Flow ID"])
    for files in [data, earlier], [earlier, data]:
        second = pick(out, *files, "-n", 700)
        assert sorted(second["Flow ID"]) == sorted(rest)
        assert sorted(second) == sorted(first) and (second["Label"] == "").all()
    # With a pool of its own, DATA's unlabelled rows are not thereby picked.
    assert len(pick(out, data, "--from", data, "-n", 2000)) == (~is_labelled).sum()


@pytest.mark.parametrize("start", ["no column", "empty column", "only a pool", "only a header"])
def test_the_first_batch_needs_no_labels(start, pool, out, tmp_path):
    unlabelled = pool.assign(Label="") if start == "empty column" else pool.drop(columns="Label")
    path = save(unlabelled, tmp_path / "pool.csv")
    before = {"only a pool": ["--from"],
              "only a header": [save(pool[:0], tmp_path / "start.csv"), "--from"]}.get(start, [])
    answer = run("pick", *before, path, "-n", 40, "--export", out, "--details",
                 "--html", tmp_path / "pick.html").stdout
    batch = read(out)
    label = "label" if start in ("no column", "only a pool") else "Label"
    assert len(batch) == 40 and (batch[[label, "guess"]] == "").all(axis=None)
    assert "no labels to learn from" in answer and f"'{label}' column" in answer
    assert "Worm" in set(pool["Label"][positions(batch)])

    first = save(filled_in(batch, pool["Label"], label), tmp_path / "first.csv")
    for arguments in [first, "--from", path], [path, first]:
        second = pick(out, *arguments, "-n", 40)
        assert (second["guess"] != "").all() and not set(second["Flow ID"]) & set(batch["Flow ID"])


def test_benign_labels_alone_lead_to_the_attacks(out, tmp_path):
    pool = flows(3000, 1, (0.995, 0, 0, 0.005))
    batch = pick(out, save(flows(100, 2, (1, 0, 0, 0)), tmp_path / "benign.csv"),
                 "--from", save(pool, tmp_path / "pool.csv"), "-n", 20, "--random", 0)
    assert set(batch["reason"]) == {"unlike anything labelled"}
    assert "Worm" in set(pool["Label"][positions(batch)])


def test_users_text_stays_text_and_their_columns_stay(pool, out, tmp_path):
    def theirs(frame):
        return frame.assign(reason=np.where(frame.index % 2, "random", "timeout"),
                            Label=frame["Label"].replace({"Benign": '=SUM(1,"2")'}))

    start = save(theirs(flows(120, 2)), tmp_path / "start.csv")
    save(theirs(pool), tmp_path / "=pool.csv")
    batch = pick(out, start, "--from", "=pool.csv", cwd=tmp_path)
    assert not any(cell.startswith(("=", "+", "@")) for row in csv.reader(out.open())
                   for cell in row)
    assert "'=SUM(1,\"2\")" in set(batch["guess"])
    assert list(batch["reason"]) == list(theirs(pool)["reason"][positions(batch)])
    assert all(map(REASON.fullmatch, batch["leanset_reason"]))

    accepted = save(batch.assign(Label=batch["guess"]), tmp_path / "first.csv")
    results = run_json("pick", start, accepted, "--from", "=pool.csv", cwd=tmp_path)["batch"]
    assert results["test_rows"] == 10 and set(results["classes"]) <= set(theirs(pool)["Label"])


@pytest.mark.parametrize("command, option", [("pick", "--from"), ("predict", "--on")])
def test_names_stay_text_in_the_answer_the_page_and_the_rows(command, option, pool, out, tmp_path):
    hostile = "@<script>x</script>\x1b[2J"
    rows = pool[:300].replace({"Flood": hostile}).rename(columns={"rate": "=rate"})
    path = save(rows, tmp_path / "<i>.csv")
    answer = run(command, save(rows[:100], tmp_path / "start.csv"), option, path, "--export", out,
                 "--details", "--html", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text()
    assert "@<script>x" in answer and "\x1b" not in answer
    assert hostile[:-4] in html.unescape(page)
    assert "<script>x" not in page and "<i>.csv" not in page
    cells = {cell for row in csv.reader(out.open()) for cell in row}
    assert {"'=rate", f"'{hostile}"} <= cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize("with_pool", [True, False])
def test_any_number_of_ranks_gives_the_same_bytes(with_pool, inputs, pool, out, tmp_path):
    first = filled_in(pick(out, *inputs), pool["Label"].where(pool.index % 3 > 0, ""))
    earlier = save_as_a_spreadsheet(first, tmp_path / "first.csv")
    copies = save(pd.concat([pool, pool[::2]]).assign(Label=""), tmp_path / "copies.csv")
    arguments = [inputs[0], earlier, *(["--from"] if with_pool else []), copies]
    written = set()
    for name, threads, ranks in ("one", 1, None), ("five", 5, None), ("three", None, 3):
        pick(out, *arguments, "-o", tmp_path / f"{name}.h5",
             *(["--threads", threads] if threads else []), ranks=ranks)
        written.add(out.read_bytes())
        assert_same_archives(tmp_path / "one.h5", tmp_path / f"{name}.h5")
    assert len(written) == 1


def test_a_pool_may_be_piped_and_so_may_the_batch(inputs, out):
    batch = pick(out, *inputs)
    result = run("pick", inputs[0], "--from", "-", "--export", "-", stdin=inputs[-1].read_bytes())
    assert read(io.StringIO(result.stdout)).drop(columns="source").equals(
        batch.drop(columns="source"))
    assert "Picked 100 rows" in result.stderr


@pytest.mark.parametrize("classifier", ["naive-bayes", "gaussian-nb", "knn", "svm", "svm-rbf",
                                        "xgboost"])
def test_any_classifier_can_pick(classifier, inputs):
    results = run_json("pick", *inputs, "-n", 30, "--classifier", classifier)["batch"]
    assert results["classifier"] == classifier and len(set(results["source_rows"])) == 30


def test_bad_requests_are_refused_and_write_nothing(inputs, pool, out, tmp_path):
    def refused(*arguments, status=2):
        return refusal("pick", *arguments, "--export", out, status=status)

    assert "--from" in refused()
    assert "-n" in refused(*inputs, "-n", 0)
    assert "--random 110%" in refused(*inputs, "--random", "110%")
    assert "there is no pool" in refused(inputs[0], status=1)
    narrow = save(pool.drop(columns="gap"), tmp_path / "narrow.csv")
    assert "lacks 'gap'" in refused(inputs[0], "--from", narrow, status=1)
    assert "only as CSV" in refusal("pick", *inputs, "--export", tmp_path / "b.arff", status=2)
    assert not out.exists()
    before = inputs[-1].read_bytes()
    refusal("pick", *inputs, "--export", inputs[-1], "--overwrite", status=2)
    assert inputs[-1].read_bytes() == before


def label_for_a_week(pool_file, labels, label, folder):
    """Three batches from no labels, the second in part. Then `evaluate` and `curve` on them."""
    files, batches = [], []
    for day in range(3):
        path = folder / f"batch-{day}.csv"
        batch = pick(path, *files, "--from", pool_file, "-n", 100, "--random", "30%")
        assert len(batch) == 100 and (batch[label] == "").all()
        batch = filled_in(batch, labels, label)
        if day == 1:
            batch.loc[60:, label] = ""
        files.append(save(batch, path))
        batches.append(batch)
    week = pd.concat(batches)
    assert week["source_row"].is_unique

    is_random = week["reason"][week[label] != ""] == "random"
    results = run_json("evaluate", *files)
    features = results["data"]["features"]
    assert not set(features) & set(ADDED) and not week.duplicated(features).any()
    assert results["data"]["rows"] == len(is_random)
    assert np.sum(results["evaluation"]["forest"]["confusion"]) == is_random.sum()
    curve = run_json("curve", *files, "--classifier", "naive-bayes", "--repeats", 2)["curve"]
    assert set(np.sum(curve["confusion"], axis=(-1, -2)).flat) == {is_random.sum()}
    return week


def test_a_week_on_a_csv_file(pool, tmp_path):
    label_for_a_week(save(pool, tmp_path / "pool.csv"), pool["Label"], "Label", tmp_path)


@pytest.mark.parametrize("columns, label", [(43, "class"), (41, "label")])
def test_a_week_on_kdd_rows_with_no_header(columns, label, data, tmp_path):
    rows = read(data / "nsl-kdd/KDDTrain+.txt.gz", header=None, nrows=4000)
    with gzip.open(tmp_path / "pool.txt.gz", "wt") as file:
        rows.iloc[:, :columns].to_csv(file, header=False, index=False)
    week = label_for_a_week(tmp_path / "pool.txt.gz", rows[41], label, tmp_path)
    assert list(week["src_bytes"]) == list(rows[4][positions(week)])


def test_a_week_on_a_zeek_log(data, tmp_path):
    log = data / "iot23/conn.log.labeled"
    rows = [line.split() for line in log.read_text().splitlines() if not line.startswith("#")]
    labels = [row[-2] if row[-1] == "-" else row[-1] for row in rows]
    week = label_for_a_week(log, labels, "detailed-label", tmp_path)
    assert week[["ts", "uid", "id.orig_h"]].values.tolist() == [
        rows[row][:3] for row in positions(week)]
    assert (week["label"] == "").all()


def test_a_week_on_rows_with_two_labels(data, tmp_path):
    with zipfile.ZipFile(data / "unsw-nb15/UNSW_NB15_training-set.zip") as packed:
        rows = read(packed.open(packed.namelist()[0]))[::20]
    week = label_for_a_week(save(rows, tmp_path / "pool.csv"), rows["attack_cat"], "attack_cat",
                            tmp_path)
    assert (week["label"] == "").all()
