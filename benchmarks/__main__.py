import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django

# The builders shared with the tests import models. Nothing here opens this process's own database.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from benchmarks import (  # noqa: E402
    anatomy,
    checking,
    estimating,
    findings_first,
    findings_in_browser,
    full_size,
    load,
    paraphrased,
    preparing,
    real_reports,
    runs,
    viewer_costs,
    viewing,
)
from benchmarks.scans import Scans  # noqa: E402

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        preparing.preparing,
        preparing.worker_memory,
        preparing.adding,
        viewing.first_picture,
        viewing.frame_rates,
        viewing.next_trace,
        viewing.next_scan,
        viewing.thirty_scans,
        viewing.largest_scans,
        viewing.slow_network,
        viewer_costs.viewer_times,
        viewer_costs.viewer_memory,
        anatomy.known_answers,
        anatomy.regions,
        anatomy.outlines,
        real_reports.real_reports,
        paraphrased.paraphrases,
        findings_first.findings_first,
        findings_in_browser.keys_to_clear,
        findings_in_browser.findings_speed,
        checking.planted_errors,
        checking.risk_order,
        checking.whole_release,
        checking.words_left,
        estimating.coverage,
        runs.paired_coverage,
        runs.whole_run,
        full_size.full_size,
        full_size.on_postgresql,
        load.many_readers,
    )
}
REAL = Path(__file__).parents[2] / "shared/scans/lidc-idri-0001.nii.gz"

parser = argparse.ArgumentParser(
    "make bench", description="Prints a Markdown table, and fails if a target is missed."
)
parser.add_argument(
    "names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; all by default"
)
parser.add_argument(
    "--scan", type=Path, default=REAL, help="a real 512×512 chest CT as NIfTI, for its slices"
)
parser.add_argument(
    "--label-studio", type=Path, metavar="PROGRAM", help="its command, to measure it beside full_size"
)
parser.add_argument(
    "--earlier",
    type=Path,
    metavar="FOLDER",
    help="an installed checkout of 0.2.0, to measure it too",
)
arguments = parser.parse_args()
if not arguments.scan.exists():
    parser.error(f"there is no {arguments.scan}. Name a scan with --scan.")
if unknown := set(arguments.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {', '.join(unknown)}")

others = {"full_size": [arguments.label_studio, arguments.earlier]}
others |= {name: [arguments.earlier] for name in ("viewer_times", "viewer_memory")}
missed = False
print("| | Measured | Target |\n|---|---|---|")
with TemporaryDirectory() as folder:
    scans = Scans(arguments.scan, Path(folder))
    for name in arguments.names or BENCHMARKS:
        for result in BENCHMARKS[name](scans, *others.get(name, [])):
            print(result.row(), flush=True)
            missed |= not result.met
sys.exit(missed)
