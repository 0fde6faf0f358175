"""Every kind of job gives the same archive and export on any number of threads or ranks.

With LEANSET_EARLIER naming another build of the program, its results are compared too.
"""

import os
import shlex
import subprocess

import pytest
from conftest import assert_same_archives, run

CLASSIFIERS = ["naive-bayes", "gaussian-nb", "forest", "xgboost", "svm", "svm-rbf", "knn"]
EVERY_CLASSIFIER = "--trees 10 --classifier " + ",".join(CLASSIFIERS)
FEW_TRIALS = "--sizes 10%:50%:10% --repeats 2 --duplicates keep"
BAYES_TRIALS = f"{FEW_TRIALS} --classifier naive-bayes"
SYNTHETIC_JOBS = [
    "inspect {flows}",
    "inspect {arff} --drop 1,3 --head 2500",
    "audit {flows} --test {later} --trees 10 --export {export}",
    "audit {later} --classifier naive-bayes --group-by 3",
    "rank {flows}",
    "rank {flows} --queries 300 --seed 7",
    "curve {later} --trees 3 --target 0.9",
    "curve {later} --classifier naive-bayes --holdout 30% --metric recall-at-fpr --fpr 3%",
    "curve {later} --sampling picked --trees 5 --sizes 100,130 --repeats 2",
    *(f"curve {{flows}} {FEW_TRIALS} --trees 10 --classifier {name}" for name in CLASSIFIERS),
    f"curve {{flows}} {BAYES_TRIALS} --test {{later}} --target 0.9 --metric recall",
    f"curve {{flows}} {BAYES_TRIALS} --discretize whole --sampling stratified",
    f"curve {{flows}} {BAYES_TRIALS} --rebalance over --prevalence Normal=99%",
    f"curve {{flows}} {FEW_TRIALS} --rebalance under --classes binary --classifier knn",
    f"curve {{flows}} {FEW_TRIALS} --grow Probe --classifier forest --trees 5 --max-depth 6",
    f"curve {{flows}} {BAYES_TRIALS} --order-by 5",
    f"evaluate {{flows}} --test {{later}} --fpr 1% {EVERY_CLASSIFIER}",
    f"evaluate {{flows}} --holdout 30% --group-by 3 {EVERY_CLASSIFIER}",
    "evaluate {flows} --holdout 20% --classifier knn --neighbours 7",
    "evaluate {flows} --holdout 20% --classifier svm,svm-rbf --cost 10 --gamma 0.5",
    "reduce {flows} --export {export}",
    f"reduce {{flows}} --test {{later}} -k 5 {EVERY_CLASSIFIER}",
    "reduce {flows} --holdout 30% --originals --no-weights --classifier knn --export {export}",
    "reduce {flows} --holdout 30% --condense --min-per-class 3 --scale asinh",
    "reduce {flows} --holdout 30% --auto --classifier knn --export {export}",
    "reduce {flows} --auto --max-rows 100 --classifier forest --trees 5 -k 10",
    "reduce {flows} --holdout 30% --auto --classifier knn --group-by 3",
    "reduce {flows} --holdout 30% --auto --trees 5 --fpr 2% --export {export}",
    "reduce {flows} --auto --max-rows 300 --classifier xgboost --trees 3",
    "compare {flows} --holdout 30% -k 2,5 --volumes 50%",
    "pick --from {flows} -n 40 --export {export}",
    "pick {later} --from {flows} --trees 10 --export {export}",
    "predict {later} --on {flows} --trees 10 --fpr 1% --export {export}",
    "predict {later} --on {arff} --classifier xgboost --trees 5 --export {export}",
]
NSL = "{data}/nsl-kdd/KDDTrain+.txt.gz"
NSL_TEST = "{data}/nsl-kdd/KDDTest+.txt.gz"
KDD = "{data}/kdd99/kddcup.data_10_percent.gz"
KDD_TEST = "{data}/kdd99/corrected.gz"
UNSW = "{data}/unsw-nb15/UNSW_NB15_training-set.zip"
CIC = "{data}/cic-ids2017/by-class"
WEB = "{data}/cic-ids2017/web-attacks-sample.csv"
ZEEK = "{data}/iot23/conn.log.labeled"
REAL_JOBS = [
    *(f"inspect {path}" for path in [KDD, UNSW, CIC, WEB, ZEEK, "{data}/cic-ids2018/sample.csv",
                                     "{data}/ton-iot/Train_Test_IoT_Modbus.csv.gz",
                                     "{data}/arff/credit-g.arff", "{data}/arff/labor.arff"]),
    *(f"rank {path}" for path in [NSL_TEST, WEB, ZEEK, "{data}/arff/labor.arff"]),
    f"curve {NSL} --head 62984 --target R2L=0.7 --classifier naive-bayes --duplicates keep"
    " --sizes 1%:50%:1%",
    f"audit {ZEEK} --trees 10 --export {{export}}",
    f"curve {ZEEK} --trees 3 --target 0.95",
    f"curve {UNSW} {FEW_TRIALS} --classifier gaussian-nb",
    f"curve {CIC} {FEW_TRIALS} --classifier forest --trees 10 --order-by Timestamp",
    f"curve {ZEEK} {FEW_TRIALS} --classifier knn",
    f"curve {WEB} {FEW_TRIALS} --classifier svm",
    f"curve {KDD} {BAYES_TRIALS} --test {KDD_TEST} --metric novel-f",
    f"evaluate {NSL} --test {NSL_TEST} --classifier naive-bayes,gaussian-nb,svm,knn",
    f"evaluate {UNSW} --holdout 30% --classifier forest,knn --trees 20",
    f"evaluate {CIC} --holdout 30% --nominal 'Dst Port' --classifier naive-bayes,knn",
    f"evaluate {WEB} --holdout 30% --head 4000 {EVERY_CLASSIFIER}",
    f"evaluate {ZEEK} --holdout 30% --order-by ts --classifier naive-bayes,forest,knn",
    f"evaluate {{data}}/arff/credit-g.arff --holdout 30% {EVERY_CLASSIFIER}",
    f"reduce {KDD} --classes binary --test {KDD_TEST} -k 25 --classifier knn --export {{export}}",
    f"reduce {UNSW} --holdout 30% -k 10 --condense",
    f"reduce {CIC} --holdout 30% --originals --classifier knn --export {{export}}",
    f"reduce {ZEEK} --holdout 30% --classifier naive-bayes,knn",
    f"reduce {NSL_TEST} --holdout 30% --auto --classifier knn",
    f"reduce {ZEEK} --holdout 30% --auto --trees 10 --order-by ts --export {{export}}",
    f"compare {NSL_TEST} --holdout 30% --head 8000",
    f"pick {NSL} --head 500 --from {NSL_TEST} --trees 10 --export {{export}}",
    f"predict {ZEEK} --on {ZEEK} --trees 10 --fpr 1% --export {{export}}",
]


def check(job, folder, **paths):
    def outputs(name, start):
        export, archive = folder / "rows.csv", folder / f"{name}.h5"
        start(*(word.format(export=export, **paths) for word in shlex.split(job)),
              "-o", archive, "--overwrite")
        return archive, export.read_bytes() if "{export}" in job else None

    def on_threads(count):
        return lambda *words: run(*words, "--threads", count, timeout=600)

    def earlier(*words):
        subprocess.run([os.environ["LEANSET_EARLIER"], *words], check=True, capture_output=True)

    others = {"1 thread": on_threads(1), "5 threads": on_threads(5),
              "3 ranks": lambda *words: run(*words, ranks=3)}
    archive, export = outputs("2 threads", on_threads(2))
    if "TSAN_OPTIONS" in os.environ:
        return  # A race has failed that run by now.
    for name, start in others.items():
        other_archive, other_export = outputs(name, start)
        assert_same_archives(archive, other_archive)
        assert export == other_export, name
    if os.environ.get("LEANSET_EARLIER"):
        other_archive, other_export = outputs("earlier", earlier)
        assert_same_archives(archive, other_archive, ["@program_version", "curve@trials_key"])
        assert export == other_export


@pytest.mark.parametrize("job", SYNTHETIC_JOBS)
def test_on_synthetic_flows(job, synth, tmp_path):
    check(job, tmp_path, flows=synth(), later=synth(1000, 2), arff=synth(ending="arff"))


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the synthetic jobs suffice for ASan")
@pytest.mark.parametrize("job", REAL_JOBS)
def test_on_real_data(job, data, tmp_path):
    if "TSAN_OPTIONS" in os.environ and not job.startswith(("inspect", "rank")):
        pytest.skip("the synthetic jobs run the same workflows under TSan, in far less time")
    check(job, tmp_path, data=data)
