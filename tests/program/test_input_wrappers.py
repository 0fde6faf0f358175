"""A table is found among the notes in a zip or tar file, and other formats are refused by name."""

import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from conftest import refusal, run, run_json


def table(rows):
    return "duration,proto,bytes,label\n" + "".join(
        f"{row % 7}.5,{'tcp' if row % 3 else 'udp'},{row % 50},{'ab'[row % 2]}\n"
        for row in range(rows))


def as_bytes(contents):
    return contents.encode() if isinstance(contents, str) else contents


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, contents in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(contents))
            archive.addfile(entry, io.BytesIO(as_bytes(contents)))
    return buffer.getvalue()


def bag(rows):
    """It has 12 more rows in two small tables, one before the main one and one after it."""
    return {"bag/about.txt": "Flows, as captured\nin the lab\n", "bag/README": table(9),
            "bag/paper.pdf": b"%PDF-1.4\0" * 40_000, "bag/empty.txt": "",
            "bag/data/features.csv": "Feature,Description\nbytes,IPv4 bytes\nlabel,the class\n",
            "bag/data/a.csv": table(5), "bag/data/b.csv": table(rows),
            "bag/data/c.csv.gz": gzip.compress(table(7).encode()),
            "bag/manifest-md5.txt": "0123456789  data/a.csv\n" * 200}


PACKERS = {"zip": zipped, "tar": tarred,
           "tar.gz": lambda members: gzip.compress(tarred(members)),
           "tar.xz": lambda members: lzma.compress(tarred(members), preset=0)}


@pytest.fixture
def write(tmp_path):
    def make(contents):
        (tmp_path / "flows").write_bytes(as_bytes(contents))
        return tmp_path / "flows"
    return make


@pytest.mark.parametrize("rows", [60, 30_000])
@pytest.mark.parametrize("packer", PACKERS)
def test_notes_are_passed_over_and_named(packer, rows, write):
    packed = PACKERS[packer](bag(rows))
    assert run_json("inspect", "-", stdin=packed, **({"ranks": 2} if packer == "tar" else {}))[
        "data"]["rows"] == rows + 12
    result = run("inspect", write(packed))
    assert f"{rows + 12:,} rows" in result.stdout
    assert "as notes" in result.stderr and "bag/README" in result.stderr


def test_rows_of_a_tar_file_are_found_again(write):
    path = write(PACKERS["tar.gz"](bag(60)))
    batch = run("pick", "-", "--from", path, "-n", 5, "--export", "-",
                stdin=table(20).replace(".5", ".25")).stdout
    cells = [line.split(",")[:3] for rows in (5, 60, 7) for line in table(rows).splitlines()[1:]]
    lines = [line.split(",") for line in batch.splitlines()[1:]]
    assert len(lines) == 5 and all(line[:3] == cells[int(line[4])] for line in lines)


def test_a_small_table_with_a_fault_is_no_note(write):
    renamed = table(5).replace("bytes", "size")
    for contents, cause in (renamed, "lacks 'bytes'"), (renamed + "\0", "NUL"):
        assert cause in refusal("inspect", write(zipped({"a.csv": table(90), "b.csv": contents})))


def test_a_folder_may_have_a_readme(tmp_path):
    (tmp_path / "README.md").write_text("# Flows\n")
    (tmp_path / "flows.csv").write_text(table(60))
    assert run_json("inspect", tmp_path)["data"]["rows"] == 60


def test_zeros_may_follow_gzip_and_nothing_else_may(write):
    packed = gzip.compress(table(60).encode())
    assert run_json("inspect", write((packed + bytes(70_000)) * 2))["data"]["rows"] == 120
    assert "damaged" in refusal("inspect", write(packed + bytes(9) + b"not gzip at all"))


def test_a_damaged_tar_file_is_refused(write):
    packed = bytearray(PACKERS["tar.gz"]({"a.csv": table(60), "z.md": bytes(200_000)}))
    packed[-6] ^= 1
    assert "fails its checksum" in refusal("inspect", write(packed))
    assert "truncated" in refusal("inspect", write(tarred({"a.csv": table(900)})[:5000]))


def with_zip_field(offset, value):
    """Sets a field of the member's header, and the same one in the directory."""
    packed = bytearray(zipped({"a.csv": table(60)}))
    packed[offset] = packed[packed.rindex(b"PK\1\2") + offset + 2] = value
    return packed


OTHER_FORMATS = {
    "xlsx": zipped({"docProps/app.xml": "<a/>", "xl/workbook.xml": "<workbook/>"}),
    "LIBSVM": "+1 1:0.5 3:2\n-1 2:1e-3\n",
    "(pcap)": gzip.compress(b"\xd4\xc3\xb2\xa1\2\0\4\0" + bytes(40)),
    "pcapng": b"\n\r\r\n\x1c\0\0\0\x4d\x3c\x2b\x1a" + bytes(16),
    "Deflate64": with_zip_field(8, 9),
    "encrypted": with_zip_field(6, 1),
    "HDF5": b"\x89HDF\r\n\x1a\n" + bytes(40),
    "Parquet": zipped({"a.parquet": b"PAR1\x15\0" + bytes(40), "about.txt": "Flows\n"}),
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_another_format_is_named(name, write):
    path = write(OTHER_FORMATS[name])
    message = refusal("inspect", path).replace(str(path), "")
    assert name in message and "not read" in message
