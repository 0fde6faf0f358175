"""JSON lines read as the same table in CSV does, also as Zeek and Suricata write them."""

import csv
import gzip
import io
import json
import random

import pandas as pd
import pytest

from conftest import assert_same_archives, refusal, run, run_json

OF_THE_FILE = ("@job", "@command", "data/input")
COLUMNS = ["duration", "net.proto", "net.tcp.window", "service", "late", "is_local", "label"]


def flows(count=400):
    """The first rows have no service or window, and only the last has the field `late`."""
    draw = random.Random(1)
    for row in range(count):
        tcp = row > 5 and draw.random() < 0.6
        yield [round(draw.expovariate(1), 4), "tcp" if tcp else "udp",
               draw.randrange(9) if tcp else None,
               draw.choice(["dns", 'a "b", né\\', None]) if row > 8 else None,
               7 if row == count - 1 else None, draw.choice([True, False]),
               draw.choice(["normal", "dos"]) if tcp else "probe"]


def nested(row):
    record = {}
    for name, cell in zip(COLUMNS, row):
        *parents, key = name.split(".")
        if cell is not None:
            place = record
            for parent in parents:
                place = place.setdefault(parent, {})
            place[key] = cell
    return record


def json_lines(records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *rows])
    return text.getvalue()


ROWS = list(flows())
LINES = json_lines(map(nested, ROWS))
FORMS = {
    "plain": LINES,
    "compact UTF-8": json_lines(map(nested, ROWS), separators=(",", ":"), ensure_ascii=False),
    "flat with nulls": json_lines(dict(zip(COLUMNS, row)) for row in ROWS),
    "NaN": json_lines({name: float("nan") if cell is None else cell
                       for name, cell in zip(COLUMNS, row)} for row in ROWS),
    "numbers as strings": json_lines(nested([cell if cell is None else str(cell) for cell in row])
                                     for row in ROWS),
    "mark, CRLF and blank lines": "\ufeff" + LINES.replace("\n", "\r\n\r\n").rstrip(),
    "gzip": gzip.compress(LINES.encode()),
}


@pytest.fixture
def write(tmp_path):
    def make(contents, name="flows.json"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name
    return make


@pytest.fixture(scope="module")
def from_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "csv.h5"
    run("inspect", "-", "-o", path, stdin=as_csv(ROWS))
    return path


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_archive_of_the_csv_file(form, from_csv, write, tmp_path):
    run("inspect", write(FORMS[form]), "-o", tmp_path / "json.h5", "--threads", 3)
    assert_same_archives(from_csv, tmp_path / "json.h5", ignore=OF_THE_FILE)


@pytest.mark.parametrize("form, ranks", [("plain", None), ("gzip", 3)])
def test_standard_input_has_its_late_fields_too(form, ranks, from_csv, tmp_path):
    run("inspect", "-", "-o", tmp_path / "json.h5", stdin=FORMS[form], ranks=ranks)
    assert_same_archives(from_csv, tmp_path / "json.h5", ignore=OF_THE_FILE)


def test_a_field_may_first_appear_in_a_later_file(from_csv, write, tmp_path):
    parts = [write(json_lines(map(nested, rows)), name)
             for name, rows in [("a.json", ROWS[:4]), ("b.json", ROWS[4:])]]
    run("inspect", *parts, "-o", tmp_path / "json.h5")
    assert_same_archives(from_csv, tmp_path / "json.h5", ignore=OF_THE_FILE)


def test_a_model_is_the_same_at_any_rank_count(write, tmp_path):
    job = ["--holdout", "30%", "--trees", 5, "-o"]
    run("evaluate", write(as_csv(ROWS), "flows.csv"), *job, tmp_path / "csv.h5")
    run("evaluate", write(LINES), *job, tmp_path / "json.h5", ranks=3)
    assert_same_archives(tmp_path / "csv.h5", tmp_path / "json.h5", ignore=OF_THE_FILE)


def test_keys_may_change_their_order_and_a_head_sees_only_its_own_fields(write):
    records = [nested(row) for row in ROWS]
    records[20:] = [dict(reversed(record.items())) for record in records[20:]]
    path = write(json_lines(records))
    found, wanted = (run_json("inspect", one, "--head", 300, "--threads", 3)["inspection"]
                     for one in (path, write(LINES, "ordered.json")))
    assert sorted(found["distinct_values"]) == sorted(wanted["distinct_values"])
    assert len(found["kinds"]) == 5


def test_an_array_is_one_categorical_cell(write):
    path = write(json_lines({"ports": [[80], [80, 443], [{"a": 1}]][row % 3], "n": row % 5,
                             "label": "ab"[row % 2]} for row in range(30)))
    assert run_json("inspect", path)["inspection"]["kinds"] == ["nominal", "numeric"]
    scored = run("predict", path, "--on", path, "--trees", 3, "--export", "-").stdout
    assert list(pd.read_csv(io.StringIO(scored)).ports[:3]) == ["80", "80,443", '{"a": 1}']


ROW = '{"x": 1, "label": "a"}\n'
BAD = {
    "cut short": (ROW + '{"x": 2, "label": "b', "line 2: the line is not one whole"),
    "cut inside an object": (ROW + '{"x": {"y": 1}\n' + ROW, "line 2: the line is not one whole"),
    "two on a line": (ROW + ROW.strip() + ROW, "line 2: the line is not one whole"),
    "comment": ("# flows\n" + ROW, "line 1: the line is not one whole"),
    "no value": (ROW + '{"x": , "label": "b"}\n', "line 2: "),
    "bare word": (ROW + '{"x": None, "label": "b"}\n', "line 2: 'None' is not a JSON value"),
    "NUL in a number": (ROW * 4000 + '{"x": 1\0, "label": "b"}\n', "line 4001: "),
    "no object": (ROW + "[1, 2]\n", "line 2: the line is not one whole"),
    "repeated key": (ROW + '{"x": 1, "x": 2, "label": "b"}\n', "line 2: 'x' has two values"),
    "Latin-1": (ROW.encode() + b'{"x": 1, "label": "\xe9"}\n', "line 2: the line is not UTF-8"),
    "deep": (ROW + '{"x":' * 2000 + "1" + "}" * 2000, "line 2: objects are nested"),
    "array": (json.dumps([{"x": 1}, {"x": 2}]), "jq -c"),
    "rows as arrays": ("[0.5, 1, 0]\n[0.7, 2, 1]\n", "an object for each row"),
    **{orient: (pd.DataFrame({"x": [1, 2], "label": [0, 1]}).to_json(orient=orient),
                "an object for each row") for orient in ("columns", "split", "values", "table")},
    "indented": (json.dumps({"x": 1}, indent=2), "jq -c"),
    "no flows": ('{"event_type": "stats", "stats": {"uptime": 1}}\n', "none is a flow"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_lines_get_one_message(fault, write):
    contents, cause = BAD[fault]
    message = refusal("inspect", write(contents), "--threads", 2)
    assert cause in message and "flows.json" in message


ZEEK = {"ts": "time", "uid": "string", "id.orig_h": "addr", "id.resp_p": "port", "proto": "enum",
        "service": "string", "duration": "interval", "conn_state": "string", "local_orig": "bool",
        "missed_bytes": "count", "orig_pkts": "count", "tunnel_parents": "set[string]"}


def connections(count, seed):
    """Only `local_orig` and `service` tell the class."""
    draw = random.Random(seed)
    for row in range(count):
        local, service = draw.random() < 0.5, draw.choice([None, "dns"]) if row else None
        cells = [1.6e9 + row, f"C{seed}x{row}", f"10.0.0.{row % 200}", draw.choice([53, 80]),
                 draw.choice(["tcp", "udp"]), service, draw.choice([None, 0.25, 3.5]),
                 draw.choice(["S0", "SF"]), local, 0, draw.randrange(50), []]
        yield dict(zip(ZEEK, cells)), "Benign" if local else "Scan" if service else "DDoS"


def zeek_log(rows, labelled):
    def text(cell):
        marks = {"None": "-", "True": "T", "False": "F", "[]": "(empty)"}
        return marks.get(str(cell), str(cell))

    lines = [["#separator \\x09"], ["#fields", *ZEEK, *["label"] * labelled],
             ["#types", *ZEEK.values(), *["string"] * labelled],
             *([*map(text, row.values()), *[label] * labelled] for row, label in rows)]
    return "".join("\t".join(line) + "\n" for line in lines)


def zeek_json(rows):
    return json_lines({key: cell for key, cell in row.items() if cell is not None}
                      for row, _ in rows)


def test_a_model_of_zeeks_tabs_scores_and_picks_its_json(write, tmp_path):
    training = write(zeek_log(connections(300, 1), True), "labelled.log")
    new = list(connections(120, 2))
    tabs, lines = write(zeek_log(new, False), "conn.log"), write(zeek_json(new))

    def exported(*arguments, **options):
        result = run(*arguments, "--trees", 20, "--export", "-", **options)
        return pd.read_csv(io.StringIO(result.stdout))

    wanted = exported("predict", training, "--on", tabs)
    assert list(wanted.predicted) == [label for _, label in new]
    for found in (exported("predict", training, "--on", lines),
                  exported("predict", training, "--on", "-", stdin=zeek_json(new))):
        assert list(found.columns) == list(wanted.columns)
        # Each export keeps its own log's spelling of these two.
        assert set(found.tunnel_parents) == {"(empty)"}
        assert list(found.local_orig) == list(wanted.local_orig == "T")
        pd.testing.assert_frame_equal(*(one.drop(columns=["local_orig", "tunnel_parents"])
                                        for one in (found, wanted)))

    batch, from_tabs = (exported("pick", training, "--from", pool, "-n", 12)
                        for pool in (lines, tabs))
    assert list(batch.source_row) == list(from_tabs.source_row)
    assert list(batch.uid) == [new[row][0]["uid"] for row in batch.source_row]
    batch["label"] = [new[row][1] for row in batch.source_row]
    batch.to_csv(tmp_path / "batch.csv", index=False)
    both = run_json("inspect", training, tmp_path / "batch.csv")
    assert both["inspection"]["distinct_values"][both["data"]["features"].index("local_orig")] == 2


def test_a_field_that_no_row_has_is_missing_but_another_log_is_refused(write):
    training = write(zeek_log(connections(100, 1), True), "labelled.log")
    quiet = write(zeek_json(row for row in connections(40, 2) if not row[0]["service"]))
    assert "no row has 'service'" in run("predict", training, "--on", quiet, "--trees", 3).stderr
    other = '{"ts": 1.6e9, "proto": "udp", "query": "example.org"}\n'
    assert "lacks" in refusal("predict", training, "--on", write(other))
    assert "lacks" in refusal("predict", training, "--on", "-", stdin=other)


def events(count, labelled):
    draw = random.Random(3)
    yield {"timestamp": "2024-01-01T00:00:00.000000+0000", "event_type": "stats", "stats": {"a": 1}}
    for row in range(count):
        time = f"2024-01-01T00:{row // 60:02}:{row % 60:02}.000000+0000"
        tcp = row > 0 and draw.random() < 0.5
        common = {"timestamp": time, "flow_id": 10**15 + row, "event_type": "flow",
                  "src_ip": "10.0.0.1", "src_port": 1024 + row, "dest_port": draw.choice([22, 53]),
                  "proto": "TCP" if tcp else "UDP"}
        flow = {"pkts_toserver": draw.randrange(9), "bytes_toserver": draw.randrange(900),
                "start": time, "alerted": tcp}
        if row % 3 == 0:
            yield {**common, "event_type": "alert", "alert": {"severity": 2}, "flow": flow}
        yield {**common, "flow": flow,
               **({"tcp": {"tcp_flags": draw.choice(["02", "1b", "13", "16"])}} if tcp else {}),
               **({"label": "ssh" if tcp else "normal"} if labelled else {})}


def test_suricatas_flows_are_the_rows(write):
    training, pool = write(json_lines(events(90, True))), list(events(60, False))
    result = run("inspect", training, "--json", "--threads", 3)
    data = json.loads(result.stdout)["data"]
    assert (data["rows"], data["layout"]) == (90, "Suricata flow")
    assert data["features"] == ["dest_port", "proto", "flow.pkts_toserver", "flow.bytes_toserver",
                                "tcp.tcp_flags"]
    assert "no flows: 31" in result.stderr

    picked = run("pick", training, "--from", "-", "-n", 9, "--export", "-", stdin=json_lines(pool))
    batch = pd.read_csv(io.StringIO(picked.stdout))
    assert [(pool[row]["flow_id"], pool[row]["event_type"]) for row in batch.source_row] == [
        (number, "flow") for number in batch.flow_id]
    scored = run("predict", training, "--on", "-", "--export", "-", stdin=json_lines(pool))
    table = pd.read_csv(io.StringIO(scored.stdout))
    assert len(table) == 60 and ((table.predicted == "ssh") == (table.proto == "TCP")).all()
