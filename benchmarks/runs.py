"""Evaluating models: whether the paired intervals cover the truth, and a run of CORTEX's size."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from scipy.special import expit

from benchmarks.checking import cost, median_ms
from benchmarks.release import SIZES, write_release
from benchmarks.results import Result
from benchmarks.scans import Scans
from cortex_review.formats import cortex
from cortex_review.stats.clustered import difference
from tests.servers import Site

_TRIALS = 2000


def _answers(rng: np.random.Generator, patients: int, skill: float, gap: float) -> tuple[np.ndarray, ...]:
    """Patients differ in their number of questions, in how hard they are, and in which model they suit."""
    of = np.repeat(np.arange(patients), 1 + rng.poisson(rng.gamma(2, 3, patients)))
    ease, suits = skill + rng.normal(0, 1, patients)[of], rng.normal(gap, 0.5, patients)[of]
    shared = np.where(rng.random(len(of)) < 0.7, luck := rng.random(len(of)), rng.random(len(of)))
    return of, luck < expit(ease + suits), shared < expit(ease)


def paired_coverage(_: Scans) -> Iterator[Result]:
    rng, shares = np.random.default_rng(0), []
    for patients, skill, gap in product((15, 50, 300), (0, 3), (0, 0.7)):
        _, one, other = _answers(rng, 300_000, skill, gap)
        truth, covered = one.mean() - other.mean(), 0
        for _ in range(_TRIALS):
            of, one, other = _answers(rng, patients, skill, gap)
            found = difference([one, np.ones(len(of))], [other, np.ones(len(of))], of)
            covered += found.low <= truth <= found.high
        shares.append(100 * covered / _TRIALS)
    yield Result(
        f"Paired intervals that hold the truth, in the worst of {len(shares)} designs",
        min(shares),
        "%",
        at_least=93,
    )
    yield Result("The same on average", float(np.mean(shares)), "%")


def _write_run(release: Path, path: Path, staged: bool) -> Path:
    """Each output is the trace of the question before it, or only the end of that."""
    with path.open("w") as lines:
        for file in sorted(release.rglob("*.json")):
            records = json.loads(file.read_text())
            for before, record in zip([records[-1], *records], records, strict=False):
                question, output = cortex.first_exchange(record)[0], cortex.first_exchange(before)[1]
                output = output if staged else output.rpartition("<answer>")[2][:40]
                print(
                    json.dumps({"image_path": record["image"], "question": question, "prediction": output}),
                    file=lines,
                )
    return path


def whole_run(scans: Scans) -> Iterator[Result]:
    with Site(Path(mkdtemp(dir=scans.folder))) as site:
        site.run("import_traces", release := write_release(scans.folder / "release-1"), "--dataset", "d")
        short, whole = (
            _write_run(release, site.folder / f"{staged}.jsonl", staged) for staged in (False, True)
        )
        report = ("report_runs", "--dataset", "d", "--json")
        site.run("import_run", short, "--dataset", "d", "--name", "short")
        yield from cost(site, "Scoring a first run of short answers, which reads the reference too", *report)
        size = f"{sum(SIZES.values()):,} outputs"
        yield from cost(
            site, f"Importing {size}", "import_run", whole, "--dataset", "d", "--name", "0", at_most=30
        )
        yield from cost(site, f"Scoring {size}", *report, at_most=90)
        admin = site.person("admin", "admin")
        site.serve("serve", "--port", 0, "--no-workers")
        page = median_ms(admin, ["runs/summary/?dataset=d"] * 5)
        yield Result("The results of those two runs", page, "ms")
        yield Result("The same for ten, at that rate", 5 * page, "ms", at_most=1000)
        for name, path in (
            ("Their paired differences", "runs/1/differences/?other=2"),
            ("The outputs behind a figure", "runs/2/outputs/"),
        ):
            yield Result(name, median_ms(admin, [path] * 5), "ms", at_most=1000)
