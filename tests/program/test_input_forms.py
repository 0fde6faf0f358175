"""Every form of one table reads as its clean file does, and bad input gets one clear message."""

import bz2
import gzip
import io
import lzma
import os
import random
import shutil
import subprocess
import zipfile

import pytest

from conftest import PROGRAM, one_rank_each, refusal, run, run_json

NAMES = ["duration", "proto", "bytes", "label"]
draw = random.Random(1)
ROWS = [[f"{draw.uniform(0, 9):.2f}", draw.choice(["tcp", "udp", "né"]), str(draw.randrange(40)),
         draw.choice(["normal", "dos", "probe"])] for _ in range(90)]


def lines(rows=(NAMES, *ROWS), separator=",", end="\n", cell="{}"):
    return "".join(separator.join(map(cell.format, row)) + end for row in rows)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._a", b"\0\5\26")
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


CLEAN = lines()
FIRST, SECOND = lines([NAMES, *ROWS[:40]]), lines([NAMES, *ROWS[40:]])
REVERSED_SECOND = lines([[name.upper() for name in NAMES[::-1]], *(r[::-1] for r in ROWS[40:])])
FORMS = {
    "semicolons": lines(separator=";"),
    "tabs": lines(separator="\t"),
    "decimal commas": lines(separator=";").replace(".", ","),
    "quoted": lines(cell='"{}"'),
    "padded": lines(cell=" {} "),
    "mark and CRLF": "\ufeff" + lines(end="\r\n"),
    "lone CR": lines(end="\r"),
    "no last line end": CLEAN[:-1],
    "empty rows": "\n" + lines(end="\n\n,,,\n"),
    "title": "Flows, March\nSource: lab,,,\n# made by a script\n\n" + CLEAN,
    "title with commas": "Flows, second try, March\n" + CLEAN,
    "separator hint": "sep=;\n" + lines(separator=";"),
    "header as a comment": "# " + CLEAN,
    "trailing separator": lines(end=",\n"),
    "trailing separator in rows": lines([NAMES]) + lines(ROWS, end=",\n"),
    "joined files": FIRST + "\ufeff" + SECOND,
    "joined quoted files": lines([NAMES, *ROWS[:40], NAMES, *ROWS[40:]], cell='"{}"'),
    "gzip": gzip.compress(CLEAN.encode()),
    "joined gzip": gzip.compress(FIRST.encode()) + gzip.compress(SECOND.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(a=FIRST, b=REVERSED_SECOND),
}


@pytest.fixture
def write(tmp_path):
    def make(contents, name="flows.csv"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name
    return make


def reading(*arguments, **options):
    results = run_json("inspect", *arguments, **options)
    data = results["data"]
    return data["rows"], data["classes"], data["class_counts"], results["inspection"]


@pytest.fixture(scope="module")
def clean():
    result = reading("-", stdin=CLEAN)
    assert result[:2] == (90, ["normal", "dos", "probe"])
    assert result[3]["kinds"] == ["numeric", "nominal", "numeric"]
    return result


@pytest.mark.parametrize("form", FORMS)
def test_form_reads_as_the_clean_file(form, clean, write):
    assert reading(write(FORMS[form])) == clean


@pytest.mark.parametrize("form", ["semicolons", "gzip", "xz", "zip"])
def test_standard_input_reaches_all_ranks(form, clean):
    assert reading("-", stdin=FORMS[form], ranks=3) == clean


def test_zstd(clean, write):
    if not shutil.which("zstd"):
        pytest.skip("the zstd program is needed")
    packed = subprocess.run(["zstd"], input=CLEAN.encode(), capture_output=True, check=True).stdout
    assert reading(write(packed)) == clean
    assert "damaged or truncated" in refusal("inspect", write(packed[:-9]))


def test_several_files_are_matched_by_name(clean, write, tmp_path):
    files = write(FIRST, "a.csv"), write(REVERSED_SECOND.replace(",", ";"), "b.csv")
    assert reading(*files, ranks=3) == clean
    assert reading(tmp_path) == clean


@pytest.mark.parametrize("title", ["", "Flows of March,,,\n"])
def test_without_a_header_no_row_is_lost(title, clean, write):
    rows, classes, counts, inspection = reading(write(title + lines(ROWS)))
    assert (rows, classes, counts) == clean[:3]
    assert inspection["features"] == ["column_1", "column_2", "column_3"]


@pytest.mark.parametrize("header", ["", "tag,proto,size,label\n"])
def test_rows_that_start_like_comments_are_rows(header):
    assert reading("-", stdin=header + "#a,tcp,1,x\n#b,udp,2,y\n" * 40)[0] == 80


def test_repeated_and_empty_names(write):
    data = run_json("inspect", write(",a,a,,label\n7,1,2,3,x\n9,4,5,7,y\n"))["data"]
    assert (data["features"], data["left_out"]) == (["a", "a.1", "column_4"], ["column_1"])


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_encoding(encoding, clean, write):
    assert reading(write(CLEAN.encode(encoding)), "--encoding", encoding, ranks=2) == clean


def test_the_last_letter_of_an_encoding_that_holds_letters_back(write):
    path = write("x,label\n1,טוב\n2,רע\n3,רע".encode("cp1255"))
    found = run_json("inspect", path, "--encoding", "windows-1255")["data"]
    assert found["classes"] == ["טוב", "רע"]


def test_two_columns_and_a_trailing_separator_make_no_title(write):
    path = write(lines([["proto", "label"], *(row[1::2] for row in ROWS)], end=",\n"))
    found = run_json("inspect", path)["data"]
    assert (found["features"], found["rows"]) == (["proto"], len(ROWS))


@pytest.mark.parametrize("header, line", [
    ("", "{},{},\n"), ("label,class,\n", "{},{},\n"), ("class,label\n", "{1},{0}\n"),
    ("class,label\n", "{},{}\n"), ("", ",{},{}\n"), ("note;Class;Label\n", "new;{1};{0}\n")])
def test_forms_of_a_class_map(header, line, write):
    pairs = [("normal", "good"), ("dos", "bad"), ("probe", "bad")]
    path = write(header + "".join(line.format(*pair) for pair in pairs), "map.csv")
    found = run_json("inspect", write(CLEAN), "--classes", path)["data"]
    good = sum(row[-1] == "normal" for row in ROWS)
    assert (found["classes"], found["class_counts"]) == (["good", "bad"], [good, len(ROWS) - good])


def test_bytes_that_are_not_utf8(write):
    text = b"x,label\n1,Web \x96 XSS\n2,other\n"
    classes = run_json("inspect", write(text), "--normal", "web xss")["data"]["classes"]
    assert classes == ["Web \ufffd XSS", "other"]
    assert "--encoding" in refusal("inspect", write(text + b"3,Web \x97 XSS\n"))
    assert "--encoding" in refusal("inspect", write(text), "--encoding", "klingon", status=2)


def flipped(contents, position):
    changed = bytearray(contents)
    changed[position] ^= 1
    return bytes(changed)


ARFF = "@relation r\n@attribute x real\n@attribute class {a,b}\n@data\n1,a\n"
BAD = {
    "short row": (FIRST + "1,tcp,dos\n" + SECOND, "line 42: the row has 3 cells"),
    "long row": (CLEAN + "1,tcp,2,dos,3\n", "line 92: the row has 5 cells"),
    "short first row": (lines([NAMES, ROWS[0][:2], *ROWS]), "line 2: the row has 2 cells"),
    "unclosed quote": (FIRST + '1,"tcp,2,dos\n' + SECOND, "line 42: a quote is not closed"),
    "stray word": (CLEAN + "1,tcp,many,dos\n", "line 92: column 'bytes' holds 'many'"),
    "stray word on top": (lines([["oops", *ROWS[0][1:]], *ROWS]), "line 1: column 'column_1'"),
    "thousands": ('x,label\n"1,234",a\n5.5,b\n', "line 2: column 'x' holds '1,234'"),
    "thousands by points": ("x;label\n13.578;a\n979;b\n", "line 2: column 'x' holds '13.578'"),
    "millions": ('x,label\n"1,234,567",a\n"2,234,567",b\n', "thousands grouped"),
    "truncated gzip": (FORMS["gzip"][:-20], "damaged or truncated"),
    "gzip checksum": (flipped(FORMS["gzip"], -6), "fails its checksum"),
    "truncated zip": (FORMS["zip"][:-30], "damaged or truncated"),
    "damaged zip": (flipped(FORMS["zip"], 300), "damaged or truncated"),
    "truncated xz": (FORMS["xz"][:-20], "damaged or truncated"),
    "damaged bzip2": (flipped(FORMS["bzip2"], 200), "damaged or truncated"),
    "empty": ("", "is empty"),
    "only a header": (lines([NAMES]), "has no rows"),
    "binary": (bytes(range(256)) * 9, "binary"),
    "late NUL": (CLEAN + lines(ROWS) * 90 + "1,t\0p,2,dos\n", "line 8192: a NUL"),
    "UTF-16": (CLEAN.encode("utf-16"), "--encoding utf-16"),
    "one column": ("a b\n1 2\n3 4\n", "one column"),
    "too many columns": ("1," * 200_000 + "a\n", "the limit is 100000"),
    "endless line": (CLEAN + "x" * (17 << 20), "line 92: "),
    "too many classes": ("x,label\n" + "".join(f"1,c{n % 1001}\n" for n in range(4000)), "limit"),
    "bad weight": ("x,sample_weight,class\n1,2,a\n2,0.5,b\n", "line 3: the weight '0.5'"),
    "undeclared value": (ARFF + "2,c\n", "line 6: 'c' is not among"),
    "word in ARFF number": (ARFF + "two,b\n", "line 6: column 'x' is numeric"),
    "sparse index": (ARFF + "{2 b}\n", "line 6: '2 b' is not an index"),
    "no data line": (ARFF[:ARFF.index("@data")], "ends before its @data"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_input_gets_one_message(fault, write, tmp_path):
    contents, cause = BAD[fault]
    message = refusal("inspect", write(contents), "-o", tmp_path / "out.h5")
    assert cause in message and "flows.csv" in message
    assert os.listdir(tmp_path) == ["flows.csv"]


@pytest.mark.parametrize("fault", ["short row", "unclosed quote", "stray word", "gzip checksum"])
def test_bad_input_gets_the_same_message_on_several_ranks(fault, write):
    contents, cause = BAD[fault]
    assert cause in refusal("inspect", write(contents), ranks=3)


def test_options_resolve_a_stray_word(write):
    path = write(BAD["stray word"][0])
    assert reading(path, "--missing", "many")[3]["missing_cells"] == [0, 0, 1]
    assert reading(path, "--nominal", "3")[3]["kinds"][2] == "nominal"


def test_files_with_other_columns_are_refused(write):
    first = write(FIRST, "a.csv")
    assert "lacks 'bytes'" in refusal("inspect", first, write(SECOND.replace("bytes", "size")))
    wider = lines([["more", *NAMES], *(["1", *row] for row in ROWS)])
    assert "also has 'more'" in refusal("inspect", first, write(wider))
    assert "cannot read" in refusal("inspect", first, "absent.csv", "--head", 50)


def test_ranks_must_see_the_same_contents(write, tmp_path):
    def on_two_hosts(status):
        line = one_rank_each(*(["env", "-C", tmp_path / host, PROGRAM, "inspect", "flows.csv"]
                               for host in "ab"))
        result = subprocess.run(line, capture_output=True, text=True, timeout=60)
        assert result.returncode == status
        return result.stderr

    for host in "ab":
        (tmp_path / host).mkdir()
    write(CLEAN, "a/flows.csv")
    assert "cannot read flows.csv" in on_two_hosts(1)
    write(CLEAN, "b/flows.csv")
    on_two_hosts(0)
    write(CLEAN.replace("udp", "udq", 1), "b/flows.csv")
    assert "different contents" in on_two_hosts(1)


def test_checksum_follows_the_contents_and_not_the_ranks(write):
    def checksum(contents, **options):
        return run_json("inspect", write(contents), **options)["data"]["input_checksums"]

    assert checksum(CLEAN) == checksum(CLEAN, ranks=3) == checksum(FORMS["gzip"], ranks=2)
    assert checksum(CLEAN) != checksum(lines([NAMES, *ROWS[::-1]]))


def test_labels_that_differ_in_case_are_one_class_and_that_is_said(write):
    path = write('x,label\n1,DoS\n2,dos\n3," DoS "\n4,DoS\n5,Benign\n')
    assert reading(path)[1:3] == (["Benign", "DoS"], [1, 4])
    assert "are one class, 'DoS'" in run("inspect", path).stderr


def test_gzip_members_may_end_anywhere_in_a_read(write):
    """So many that the reader's buffer ends inside names, data and checksums."""
    buffer = io.BytesIO()
    for row in range(40_000):
        with gzip.GzipFile("n" * (row % 23), "wb", fileobj=buffer) as member:
            member.write(lines([ROWS[row % 90]]).encode())
    packed = buffer.getvalue()
    assert reading(write(packed)) == reading("-", stdin=gzip.decompress(packed))
