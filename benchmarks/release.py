"""An invented release of CORTEX's size.

It has 76,160 records of about 3.4 KB, on 3,039 scans from 1,564 examinations of 1,304 patients.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.planted import read_set, record_of

SIZES = {"closedended": 8910, "openended": 64_211, "report": 3039}
SCANS, EXAMINATIONS, PATIENTS = 3039, 1564, 1304


def scan_name(number: int, times: int = 1) -> str:
    reconstruction, examination = divmod(number, EXAMINATIONS * times)
    visit, patient = divmod(examination, PATIENTS * times)
    return f"valid_{patient}_{'ab'[visit]}_{reconstruction + 1}.nii.gz"


def _records(task_type: str, times: int) -> Iterator[dict[str, Any]]:
    """Invented traces, each lengthened with the others on its scan, and made unlike any by a number."""
    scans = read_set("tuning")
    for number in range(SIZES[task_type] * times):
        scan = number % (SCANS * times)
        traces = scans[scan % (EXAMINATIONS * times) % len(scans)]["traces"]
        turn = number // (SCANS * times) % len(traces)
        traces = traces[turn:] + traces[:turn]
        longer = {
            key: "\n\n".join(one[key].strip() for one in traces[:parts]) + f" See note {number}."
            for key, parts in (("observation", 5), ("reason", 5))
        }
        yield record_of(
            traces[0] | longer | {"type": task_type},
            f"{task_type}_{number}",
            scan_name(scan, times),
        )


def write_release(folder: Path, times: int = 1) -> Path:
    if not folder.exists():
        (folder / "data").mkdir(parents=True)
        for task_type in SIZES:
            with (folder / f"data/{task_type}.json").open("w") as file:
                for at, record in enumerate(_records(task_type, times)):
                    file.write(("," if at else "[") + json.dumps(record) + "\n")
                file.write("]")
    return folder
