"""audit: the wrong labels that it finds, and its speed, beside cleanlab's."""

from pathlib import Path

import label_noise as noise
import polars as pl
from harness import Bench, case


def suspects(bench: Bench, path: Path) -> tuple[set[int], float]:
    """The rows whose labels the audit doubts, and the seconds that all of it takes."""
    export = bench.scratch / "findings.csv"
    seconds = bench.leanset("audit", path, "--export", export).seconds
    findings = pl.read_csv(export, columns=["source_row", "finding"])
    return set(findings.filter(finding="suspect_label")["source_row"]), seconds


def compare(bench: Bench, name: str, kinds: tuple[str, ...]) -> None:
    frame = noise.sample(noise.TABLES[name](bench.data))
    sound = bench.saved("sound", frame)
    bench.figure(f"audit, {name} without flips: suspects", len(suspects(bench, sound)[0]), "rows")
    confusion = noise.confusion(bench.program, sound)
    for kind in kinds:
        noisy, flipped = noise.flip(frame, kind, *confusion)
        path = bench.saved("noisy", noisy)
        flagged, seconds = suspects(bench, path)
        peer = bench.peer("cleanlab_labels.py", path)
        ours = noise.f1(flagged, flipped)
        theirs = noise.f1(set(map(int, peer.output.split())), flipped)
        job = f"audit, {name} with labels flipped {kind}"
        bench.record(f"{job}: F1", f"{ours:.3f}", f"cleanlab {theirs:.3f}")
        bench.versus(job, seconds, {"cleanlab": peer.seconds})


@case
def audit_speed(bench: Bench) -> None:
    for name in ("NSL-KDD", "UNSW-NB15"):
        compare(bench, name, noise.KINDS[:1])


@case
def audit_labels(bench: Bench) -> None:
    """cleanlab takes about six minutes of one core for these."""
    for name in noise.TABLES:
        compare(bench, name, noise.KINDS)
