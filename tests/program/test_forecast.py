"""Fits against SciPy, and `forecast` on archives and on other tools' points."""

import html
import re

import h5py
import numpy as np
import pytest
from scipy.optimize import least_squares

from conftest import ROOT, assert_same_archives, refusal, run, run_json, texts

PAPER_MODELS = {"power": lambda p, x: p[0] * x ** p[1],
                "shifted_power": lambda p, x: p[0] * (x - p[1]) ** p[2]}


def write_points(path, sizes, series):
    lines = [f"{name},{size},{score!r}" for name, scores in series.items()
             for size, score in zip(sizes, map(float, scores))]
    path.write_text("\n".join(["series,size,score", *lines]) + "\n")
    return path


def scipy_sse(model, sizes, means):
    """The lowest that least_squares reaches from several starts."""
    shifts = [[]] if model == "power" else [[-sizes[0]], [0], [0.9 * sizes[0]]]
    upper = np.inf if model == "power" else [np.inf, sizes[0] * (1 - 1e-9), np.inf]
    with np.errstate(all="ignore"):
        return min(2 * least_squares(lambda p: PAPER_MODELS[model](p, sizes) - means,
                                     [means.mean() / sizes.mean() ** alpha, *shift, alpha],
                                     bounds=(-np.inf, upper), x_scale="jac").cost
                   for shift in shifts for alpha in (0.01, 0.5))


def assert_no_worse_than_scipy(path):
    with h5py.File(path) as archive:
        sizes = archive["points/sizes"][:].astype(float)
        for model, formula in PAPER_MODELS.items():
            fit = archive["fit"][model]
            for series, means in enumerate(archive["points/mean"][:].T):
                parameters, sse = fit["parameters"][series], fit["sse"][series]
                assert sse == pytest.approx(((formula(parameters, sizes) - means) ** 2).sum())
                assert sse <= scipy_sse(model, sizes, means) * (1 + 1e-6), (model, series)


@pytest.fixture(scope="module")
def curve(synth, tmp_path_factory):
    path = tmp_path_factory.mktemp("forecast") / "curve.h5"
    run("curve", synth(6000), "--sizes", "2%:80%:2%", "--repeats", 3, "--duplicates", "keep",
        "--classifier", "naive-bayes", "-o", path)
    return path


def test_fits_of_noisy_curves_are_no_worse_than_scipy(tmp_path):
    sizes = np.arange(1, 31) * 400
    shapes = [0.97 - 2 * sizes ** -0.6, 0.7 * sizes / (sizes + 3000), 0.9 - sizes / 4e4,
              0.6 / (1 + (5000 / sizes) ** 4), np.full(len(sizes), 0.5)]
    random = np.random.default_rng(1)
    series = {f"{place} {noise}": np.clip(shape + random.normal(0, noise, len(sizes)), 0, 1)
              for place, shape in enumerate(shapes) for noise in (0.001, 0.03)}
    run("forecast", write_points(tmp_path / "p.csv", sizes, series), "-o", tmp_path / "f.h5")
    assert_no_worse_than_scipy(tmp_path / "f.h5")


def test_fits_of_nsl_kdd_are_no_worse_than_scipy(data, tmp_path):
    run("curve", data / "nsl-kdd/KDDTrain+.txt.gz", "--head", 62984,
        "--classifier", "naive-bayes", "-o", tmp_path / "nsl.h5")
    assert_no_worse_than_scipy(tmp_path / "nsl.h5")


def test_backtest_errors_follow_from_the_fits_at_the_cutoff(curve):
    results = run_json("forecast", curve, "--fit-to", "20%")
    sizes, backtest = np.array(results["curve"]["sizes"]), results["backtest"]
    assert backtest["cutoffs"] == [600, 1200, 3000]
    means = np.nanmean(np.array(results["curve"]["f_measure"], dtype=float), axis=1)[sizes > 1200]
    # The macro average also counts a class in the trials that do not test it.
    means[:, -2] = means[:, :-3].mean(axis=1)
    for model, formula in PAPER_MODELS.items():
        parameters = np.array(results["fit"][model]["parameters"]).T
        errors = np.abs(formula(parameters, sizes[sizes > 1200, None]) - means).mean(axis=0)
        np.testing.assert_allclose(backtest["error"][1][backtest["models"].index(model)], errors)


def test_forecast_repeats_what_curve_found(curve, tmp_path):
    run("forecast", curve, "-o", tmp_path / "again.h5", ranks=2)
    assert_same_archives(curve, tmp_path / "again.h5", ignore=["@forecast_job"])


def test_a_forecast_keeps_the_job_seed_and_timing_of_its_curve(synth, tmp_path):
    first, second, third = (tmp_path / f"{name}.h5" for name in "abc")
    run("curve", synth(), "--sizes", "10%:50%:10%", "--repeats", 2, "--seed", 7, "-o", first)
    run("forecast", first, "--at", "3x", "-o", second, "--html", tmp_path / "page.html")
    with h5py.File(first) as curve, h5py.File(second) as forecast:
        assert "forecast_job" not in curve.attrs
        assert (forecast.attrs["job"], forecast.attrs["seed"]) == (curve.attrs["job"], 7)
        assert dict(forecast["timing"].attrs) == dict(curve["timing"].attrs)
        jobs = [forecast.attrs["job"], forecast.attrs["forecast_job"]]
    shown = re.findall("<pre>(.*?)</pre>", (tmp_path / "page.html").read_text(), re.DOTALL)
    assert list(map(html.unescape, shown)) == jobs
    (tmp_path / "forecast.toml").write_text(jobs[1])
    run("run", tmp_path / "forecast.toml", "-o", third)
    assert_same_archives(second, third)


def test_a_forecast_of_points_made_again_has_jobs_that_repeat_it(tmp_path):
    points = write_points(tmp_path / "p.csv", [10, 20, 40, 80], {"a": [0.5, 0.6, 0.65, 0.68]})
    first, second, third = (tmp_path / f"{name}.h5" for name in "abc")
    run("forecast", points, "--at", 100, "-o", first)
    run("forecast", first, "--at", 200, "-o", second)
    first.unlink()
    with h5py.File(second) as archive:
        for name, output in (("job", first), ("forecast_job", third)):
            (tmp_path / "job.toml").write_text(archive.attrs[name])
            run("run", tmp_path / "job.toml", "-o", output)
    assert_same_archives(second, third)


def test_points_with_counts_give_the_forecast_of_their_archive(curve, tmp_path):
    with h5py.File(curve) as archive:
        group = archive["curve"]
        classes, sizes, scores = texts(group["classes"]), group["sizes"][:], group["f_measure"][:]
        trained, tested = group["training_counts"][:], group["confusion"][:].sum(axis=3)
    lines = [f"{sizes[at[0]]},{classes[at[2]]},{float(scores[at])!r},{trained[at]},{tested[at]},"
             "naive-bayes" for at in np.ndindex(trained.shape)]
    header = "size,series,score,train_count,test_count,model"
    (tmp_path / "p.csv").write_text("\n".join([header, *lines]))
    ours, theirs = (run_json("forecast", path, "--fit-to", "20%", "--at", "50%,3x")["forecast"]
                    for path in (curve, tmp_path / "p.csv"))
    assert theirs["sizes"] == ours["sizes"] == [3000, 18000]
    for side in ("estimate", "lower", "upper"):
        np.testing.assert_allclose(theirs[side], np.array(ours[side])[:, :len(classes)], atol=1e-6)


def test_sizes_beyond_fit_to_do_not_inform_the_forecast(tmp_path):
    sizes = np.arange(1, 21) * 500
    rising = 0.9 - 5 * sizes ** -0.5
    forecasts = [run_json("forecast", write_points(tmp_path / "p.csv", sizes, {"a": scores}),
                          "--fit-to", 5000, "--at", "8000,50000")["forecast"]
                 for scores in (rising, np.where(sizes > 5000, 0.1, rising))]
    assert forecasts[0] == forecasts[1]


def test_prevalence_reweights_the_stored_confusion_matrices(curve):
    results = run_json("forecast", curve, "--prevalence", "normal=99%", "--metric", "precision")
    confusion = np.array(results["curve"]["confusion"][-1], dtype=float)
    confusion[:, 0] *= 0.99 / confusion[:, 0].sum(axis=1)[:, None]
    confusion[:, 1:] *= 0.01 / confusion[:, 1:].sum(axis=(1, 2))[:, None, None]
    expected = (confusion[:, 1, 1] / confusion[:, :, 1].sum(axis=1)).mean()
    assert results["points"]["mean"][-1][1] == pytest.approx(expected)


def test_the_answers_name_the_classifier(curve):
    assert run("forecast", curve).stdout.startswith("F1 with naive-bayes")
    words = " ".join(
        run("forecast", curve, "--target", "Normal=0.5,Probe=1", "--details").stdout.split())
    assert "Normal, 0.5 for F1 with naive-bayes: already reached, from 120 rows" in words
    assert "Probe at 1 decides, with naive-bayes" in words


def test_a_spreadsheet_export_reads_as_plain_csv_does(tmp_path):
    (tmp_path / "plain.csv").write_text("size,series,score\n10,a;b,0.5\n20,a;b,0.625\n20,a;b,\n")
    (tmp_path / "sheet.csv").write_bytes(
        '\ufeffScore;"Size";Series\r\n0,625;2e1;"a;b"\r\nNaN;20;"a;b"\r\n0,5;10;"a;b"\r\n'.encode())
    plain, sheet = (run_json("forecast", tmp_path / name) for name in ("plain.csv", "sheet.csv"))
    assert plain["points"]["mean"] == sheet["points"]["mean"] == [[0.5], [0.625]]
    assert plain["forecast"] == sheet["forecast"]


@pytest.mark.parametrize("text, message", [
    ("size,accuracy\n10,0.5\n", "no column 'score'"),
    ("size,score\n", "no row with a score"),
    ("size,score\n10,0.5\n20,93\n", "3.*a score from 0 to 1"),
    ("size,score\n10,0.5\n20,0.6\n30,high\n", "4.*a number"),
    ("size,score\n0.1,0.5\n", "2.*whole number"),
    ("size,score,standard_error\n10,0.5,-0.1\n", "2.*a standard error"),
    ("size,score,train_count\n10,0.5,11\n", "2.*a count of rows"),
])
def test_wrong_points_are_refused(tmp_path, text, message):
    (tmp_path / "p.csv").write_text(text)
    assert re.search(message, refusal("forecast", tmp_path / "p.csv"))


def test_options_that_cannot_apply_are_refused(curve, synth, tmp_path):
    points = write_points(tmp_path / "p.csv", [10, 20], {"a": [0.5, 0.6]})
    assert "only scores" in refusal("forecast", points, "--metric", "recall", status=2)
    assert "Probe" in refusal("forecast", curve, "--target", "Prob=0.9", status=2)
    run("evaluate", synth(), "--holdout", "30%", "-o", tmp_path / "other.h5")
    assert "no learning curve" in refusal("forecast", tmp_path / "other.h5")


def test_the_recipe_in_the_docs_runs(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "forecasts.md").read_text()
    recipe = re.search(r"```python\n(.*?)```", page, re.DOTALL).group(1)
    assert len(recipe.splitlines()) <= 10
    monkeypatch.chdir(tmp_path)
    exec(recipe, {})
    forecast = run_json("forecast", "points.csv", "--target", "0.99")["forecast"]
    assert len(forecast["targets"]["verdict"]) == len(forecast["series"]) == 10
    assert np.all(np.array(forecast["estimate"]) > 0.8)


def test_series_that_differ_in_letter_case_are_one(tmp_path):
    (tmp_path / "points.csv").write_text("size,series,score\n10,DoS,0.5\n20,dos,0.6\n40,DOS,0.7\n")
    assert run_json("forecast", tmp_path / "points.csv")["points"]["series"] == ["DoS"]
