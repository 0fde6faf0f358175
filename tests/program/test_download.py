"""scripts/download-data, against a mirror on the loopback interface."""

import functools
import gzip
import http.server
import os
import shutil
import subprocess
import threading

import pytest
from conftest import ROOT

PLAIN = ["nsl-kdd/KDDTrain+.txt.gz", "nsl-kdd/KDDTest+.txt.gz"]
COMPRESSED = ["kdd99/kddcup.data_10_percent.gz", "kdd99/corrected.gz"]


@pytest.fixture
def mirror(tmp_path):
    folder = tmp_path / "mirror"
    folder.mkdir()
    return folder


@pytest.fixture
def download(mirror):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=mirror)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        environment = os.environ | {"NSL_KDD_URL": url, "KDD99_URL": url, "no_proxy": "*"}
        yield lambda folder: subprocess.run([ROOT / "scripts/download-data", folder], text=True,
                                            env=environment, capture_output=True)
        server.shutdown()


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_downloads_checks_and_does_not_download_twice(tmp_path, data, mirror, download):
    for name in PLAIN:
        (mirror / (data / name).stem).write_bytes(gzip.decompress((data / name).read_bytes()))
    for name in COMPRESSED:
        shutil.copy(data / name, mirror)
    folder = tmp_path / "my data"
    assert download(folder).returncode == 0
    assert files(folder) == sorted(PLAIN + COMPRESSED)
    for name in files(folder):
        assert gzip.open(folder / name).read() == gzip.open(data / name).read()

    shutil.rmtree(mirror)
    assert download(folder).returncode == 0


@pytest.mark.parametrize("served, cause", [(None, "cannot download"), ("0,tcp\n", "SHA-256")])
def test_a_failed_download_leaves_nothing(tmp_path, mirror, download, served, cause):
    if served:
        (mirror / "KDDTrain+.txt").write_text(served)
    result = download(tmp_path / "data")
    assert result.returncode == 1
    assert cause in result.stderr
    assert files(tmp_path / "data") == []


def test_another_file_under_the_name_is_kept(tmp_path, download):
    path = tmp_path / "data" / PLAIN[0]
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(b"my own rows"))
    assert "SHA-256" in download(tmp_path / "data").stderr
    assert gzip.decompress(path.read_bytes()) == b"my own rows"
