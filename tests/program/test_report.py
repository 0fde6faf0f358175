"""Pages, figures and tidy tables. The data is generated: classes that overlap in a known way."""

import html
import json
import os
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pandas as pd
import pytest

from conftest import refusal, run, texts

SVG = "{http://www.w3.org/2000/svg}"
SIZES = ["--sizes", "5%:65%:10%", "--repeats", 3]
BAYES = ["--classifier", "naive-bayes"]
QUICK = [*SIZES, *BAYES]
AWKWARD = ["normal", "<script>alert(1)</script>", "a&b \"c\" 'd' <i>", "=1+1", "../攻撃 é"]
LONG = [f"Web Attack - Brute Force Against The WWW Login Form, Attempt {n:02}" for n in range(15)]


def write_classes(path, classes):
    """The last two classes nearly coincide, and differ in the first two features alone."""
    random = np.random.default_rng(1)
    centres = random.normal(0, 4, (len(classes), 6))
    centres[-1] = centres[-2] + [1.5, 1, 0, 0, 0, 0]
    labels = random.integers(len(classes), size=200 * len(classes))
    names = [f"<b>Average Backward Segment Size In A Bulk Transfer</b> {n}" for n in range(6)]
    table = pd.DataFrame(random.normal(centres[labels]).round(2), columns=names)
    table[names[1]] = np.exp(3 * table[names[1]] - 3 * centres[-1, 1] + 9).round(3)
    table.assign(label=np.array(classes)[labels]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The data, and its curves with two classifiers."""
    folder = tmp_path_factory.mktemp("awkward")
    data = write_classes(folder / "data.csv", AWKWARD)
    for classifier in ("naive-bayes", "knn"):
        run("curve", data, *SIZES, "--classifier", classifier, "-o", folder / f"{classifier}.h5")
    return data, folder / "naive-bayes.h5", folder / "knn.h5"


def in_browser(page, folder):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("chromium is not on the PATH")
    # Without the page's policy, a script that slipped in would run, as the measuring one does.
    text = re.sub(r'<meta http-equiv="Content-Security-Policy".*\n', "", page.read_text())
    script = Path(__file__).with_name("measure_page.js").read_text()
    (folder / "measured.html").write_text(f"{text}<script>{script}</script>")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update",
             "--window-size=1100,900", f"--user-data-dir={folder / 'profile'}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    shown = subprocess.run([browser, *flags, "--dump-dom", (folder / "measured.html").as_uri()],
                           capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(urllib.parse.unquote(re.search("measured:([^<]*)", shown)[1]))


@pytest.mark.parametrize("classes", [AWKWARD[:2], AWKWARD, ["BENIGN", *LONG]], ids=len)
def test_pages_in_a_browser(classes, tmp_path):
    data = write_classes(tmp_path / "data.csv", classes)
    run("curve", data, *QUICK, "--target", 0.9, "-o", tmp_path / "curve.h5")
    run("reduce", data, "--holdout", "30%", "--auto", "--classifier", "knn",
        "-o", tmp_path / "reduce.h5")
    run("compare", data, "--holdout", "30%", "-k", "2,5", "--volumes", "50%,100%",
        "-o", tmp_path / "compare.h5")
    run("report", *sorted(tmp_path.glob("*.h5")), "--html", tmp_path / "page.html")
    page = in_browser(tmp_path / "page.html", tmp_path)
    assert page["faults"] == []
    assert {"curves", "classes", "confusion-naive-bayes", "overlap", "scores", "rows-by-class",
            "quality", "frontier", "run-time", "classification-time"} <= set(page["figures"])
    assert set(classes) <= set(page["cells"])
    assert page["scripts"] == 1 and not {"i", "b"} & set(page["tags"])


def test_the_browser_finds_faults(tmp_path):
    (tmp_path / "page.html").write_text(
        '<svg width="99" height="99"><text y="30">one</text><text y="35">two</text>'
        '<text x="95" y="70">out</text></svg>')
    assert len(in_browser(tmp_path / "page.html", tmp_path)["faults"]) == 2


@pytest.mark.parametrize("scores", [[0.5], [1, 1, 1, 1], [0, 0, 0, 0], [0.9, 0.1, 0.9, 0.1]])
def test_odd_curves_are_drawn(scores, tmp_path):
    lines = [f"{10 ** (at + 1)},{score}\n" for at, score in enumerate(scores)]
    (tmp_path / "points.csv").write_text("size,score\n" + "".join(lines))
    run("forecast", tmp_path / "points.csv", "--html", tmp_path / "page.html")
    svg = re.search("<svg.*</svg>", (tmp_path / "page.html").read_text(), re.DOTALL)[0]
    assert len(re.findall(r"M[\d.]+ [\d.]+m", svg)) == len(scores) + 1  # and one in the legend
    assert not re.search(r"\bnan\b|\binf\b|[ ,]-\d[\d.]*,", svg)


def test_the_page_opens_with_the_answer_and_stands_alone(synth, tmp_path):
    printed = run("curve", synth(), *QUICK, "--target", "Normal=0.5", "-o", tmp_path / "a.h5",
                  "--html", tmp_path / "direct.html").stdout
    run("report", tmp_path / "a.h5", "--html", tmp_path / "later.html", ranks=2)
    page = (tmp_path / "direct.html").read_text()
    assert page == (tmp_path / "later.html").read_text()
    table = re.search("<table>.*?</table>", page[:page.index("<svg")], re.DOTALL)[0]
    assert re.sub("<[^>]*>", " ", table).split() == printed.split("\n\n")[1].split()
    assert not re.search(r"<script|<link|<img|href=|src=|url\(|\bnan\b|\binf\b", page)


@pytest.mark.parametrize("command", [
    ["inspect"], ["rank"], ["curve", *QUICK], ["evaluate", "--holdout", "30%", *BAYES], ["reduce"],
    ["reduce", "--holdout", "30%", *BAYES], ["compare", "--holdout", "30%", "-k", 2],
    ["audit", "--test", "NEW", "--trees", 5],
    ["pick", "--from", "NEW", "-n", 20, "--export", "OUT"],
    ["predict", "--on", "NEW", *BAYES, "--export", "OUT"]], ids=lambda command: command[0])
def test_every_command_answers_briefly_and_keeps_the_rest_for_details(command, synth, tmp_path):
    paths = {"NEW": synth(1000, 2), "OUT": tmp_path / "rows.csv"}
    name, *options = (paths.get(word, word) for word in command)
    printed = run(name, synth(1000), *options, "-o", tmp_path / "a.h5").stdout
    *answer, hint = printed.splitlines()
    assert len(answer) < 30 and max(map(len, answer)) <= 100 and "--details" in hint
    assert run("report", tmp_path / "a.h5").stdout == printed
    details = run("report", tmp_path / "a.h5", "--details").stdout.splitlines()
    assert details[:len(answer)] == answer and len(details) > len(answer) + 5


def test_the_papers_fits_are_drawn_only_on_request(awkward, tmp_path):
    for options in ([], ["--draw-fits"]):
        run("report", awkward[1], "--figures", tmp_path, "--overwrite", *options)
        run("forecast", awkward[1], "--html", tmp_path / "page.html", "--overwrite", *options)
        for name in ("curves.svg", "page.html"):
            assert (">shifted_power fit<" in (tmp_path / name).read_text()) == bool(options)


def test_the_table_is_written_as_latex_and_markdown(tmp_path):
    names = ["a|b", r"\input{x}", "[c](d) *e* _f_", "<b>&amp;", "$1 #2 50% ~^", "`g` --h"]
    pd.DataFrame([(10 ** power, name, 0.1 * place + 0.01 * power) for power in (1, 2, 3)
                  for place, name in enumerate(names)],
                 columns=["size", "series", "score"]).to_csv(tmp_path / "p.csv", index=False)
    printed = run("forecast", tmp_path / "p.csv", "-o", tmp_path / "a.h5").stdout
    run("report", tmp_path / "a.h5", "--latex", tmp_path / "t.tex", "--markdown", tmp_path / "t.md")
    markdown = (tmp_path / "t.md").read_text()
    assert run("report", tmp_path / "a.h5", "--markdown", "-").stdout == markdown

    header, rule, *rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in markdown.splitlines())
    assert {len(cells) for cells in rows} == {len(header)} == {len(rule)}
    assert not re.search(r"[<>$~]|(?<!\\)[][*_`]", markdown)
    shown = [html.unescape(re.sub(r"\\(.)", r"\1", cell))
             for row in [header, *rows] for cell in row]
    assert " ".join(shown).split() == printed.split("\n\n")[1].split()

    lines = (tmp_path / "t.tex").read_text().splitlines()
    assert lines[0] == r"\begin{tabular}{lrrrl}" and lines[-1] == r"\end{tabular}"
    assert [line.split(" & ")[0] for line in lines[4:-2]] == [
        r"a\textbar{}b", r"\textbackslash{}input\{x\}", r"{[}c](d) {*}e{*} \_f\_",
        r"\textless{}b\textgreater{}\&amp;", r"\$1 \#2 50\% \textasciitilde{}\textasciicircum{}",
        r"\textasciigrave{}g\textasciigrave{} -{}-h"]


def test_each_archives_table_says_which_it_is_from(awkward):
    text = run("report", *awkward[1:], "--latex", "-").stdout
    assert re.findall(r"^% .*/(.*)\n\\begin", text, re.MULTILINE) == ["naive-bayes.h5", "knn.h5"]


def test_a_figure_draws_the_measured_means(awkward, tmp_path):
    run("report", awkward[1], "--figures", tmp_path)
    figure = ElementTree.parse(tmp_path / "curve-macro.svg")
    labels = [text for text in figure.iter(SVG + "text") if text.get("text-anchor") == "end"]
    # A label's baseline is 4.2 pixels below its tick.
    to_score = np.poly1d(np.polyfit([float(text.get("y")) - 4.2 for text in labels],
                                    [float(text.text) for text in labels], 1))
    marks = max((path.get("d") for path in figure.iter(SVG + "path")), key=len)
    with h5py.File(awkward[1]) as archive:
        means = archive["curve/f_measure"][:, :, texts(archive["curve/series"]).index("macro")]
    drawn = to_score([float(y) for y in re.findall(r"M[\d.]+ ([\d.]+)", marks)])
    np.testing.assert_allclose(drawn, means.mean(axis=1), atol=0.002)


def test_archives_overlay(awkward, tmp_path):
    run("report", *awkward[1:], "--figures", tmp_path / "new" / "figures")
    files = list((tmp_path / "new" / "figures").iterdir())
    words = {file.name: {text.text.removesuffix(" *")
                         for text in ElementTree.parse(file).iter(SVG + "text")} for file in files}
    assert {"naive-bayes", "knn", *AWKWARD} <= words["curves.svg"]
    assert sum(name.startswith("curve-") for name in words) == len(AWKWARD) + 3
    assert {"confusion-naive-bayes.svg", "confusion-knn.svg", "classes.svg"} <= set(words)
    assert "classes_2.svg" not in words


def test_the_overlap_holds_real_rows_of_the_confused_pair(awkward):
    table = pd.read_csv(awkward[0], float_precision="round_trip")
    with h5py.File(awkward[1]) as archive:
        overlap = archive["overlap"]
        classes, features = texts(overlap["classes"]), texts(overlap["features"])
        assert set(classes) == set(AWKWARD[-2:])
        assert set(features[:2]) == set(table.columns[:2])
        for side, name in enumerate(classes):
            rows = overlap["values"][:][overlap["labels"][:] == side]
            real = table[table.label == name][features].values
            assert sorted(rows.tolist()) == sorted(real.tolist())


def test_tidy_tables_hold_the_arrays(awkward, tmp_path):
    run("report", *awkward[1:], "--csv", tmp_path)
    scores = pd.read_csv(tmp_path / "curve-by-sizes-repeat-series.csv",
                         float_precision="round_trip")
    assert "'=1+1" in set(scores.series) and AWKWARD[2] in set(scores.series)
    for path in awkward[1:]:
        own = scores[scores.archive == str(path)]
        with h5py.File(path) as archive:
            np.testing.assert_array_equal(own.f_measure, archive["curve/f_measure"][:].ravel())
            np.testing.assert_array_equal(own.sizes.unique(), archive["curve/sizes"])
    attributes = pd.read_csv(tmp_path / "attributes.csv").query("group == '/curve'")
    assert list(attributes[attributes.name == "classifier"].value) == ["naive-bayes", "knn"]


def test_one_existing_file_stops_all_writing(awkward, tmp_path):
    (tmp_path / "curves.svg").write_text("mine")
    arguments = ["report", awkward[1], "--figures", tmp_path, "--html", tmp_path / "page.html"]
    assert "--overwrite" in refusal(*arguments)
    assert os.listdir(tmp_path) == ["curves.svg"]
    run(*arguments, "--overwrite")
    assert (tmp_path / "curves.svg").read_text().startswith("<svg")


@pytest.mark.parametrize("option, name", [
    ("--figures", "curves.svg"), ("--csv", "attributes.csv"), ("--html", "page.html")])
def test_no_output_replaces_the_archive_or_the_job_file(awkward, tmp_path, option, name):
    victim = tmp_path / name
    output = [option, victim if option == "--html" else tmp_path, "--overwrite"]
    job = f'command = "report"\narchives = ["{awkward[1]}"]\n'.encode()
    for command, contents in (("report", awkward[1].read_bytes()), ("run", job)):
        victim.write_bytes(contents)
        assert "name the same file" in refusal(command, victim, *output, status=2)
        assert os.listdir(tmp_path) == [name] and victim.read_bytes() == contents


def test_a_target_that_is_lost_at_infinity_is_shown(synth, tmp_path):
    run("curve", synth(), *QUICK, "--target", "Normal=0.5", "-o", tmp_path / "a.h5")
    with h5py.File(tmp_path / "a.h5", "r+") as archive:
        archive["forecast/targets/lost_at"][:] = np.inf
    assert "at about inf distinct rows" in " ".join(
        run("report", tmp_path / "a.h5", "--details").stdout.split())
