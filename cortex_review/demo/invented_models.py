"""Three invented models, each the demo's own traces with one weakness."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from django.conf import settings

from cortex_review.demo.traces import phantom_records
from cortex_review.formats import cortex
from cortex_review.formats.outputs import as_trace, stages_in
from cortex_review.runs.importer import import_run
from cortex_review.runs.models import Run
from cortex_review.runs.verdict_import import import_verdicts

_SIDE = re.compile(r"\b(?:[Ll]eft|[Rr]ight)\b")
_OTHER_SIDE = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}
Stages = dict[str, str]


def _tagged(stages: Stages) -> str:
    return cortex.first_exchange(as_trace("", "", "", "", stages))[1]


def _mixes_up_sides(at: int, stages: Stages) -> tuple[str, bool]:
    """Its answer is still right. Each of these returns its output, and whether that is so."""
    swapped = _SIDE.sub(lambda side: _OTHER_SIDE[side[0]], stages["observation"])
    return _tagged(stages | {"observation": swapped} if at % 2 == 0 else stages), True


def _sees_too_much(at: int, stages: Stages) -> tuple[str, bool]:
    extra = ("There is centrilobular emphysema.", "A small hiatal hernia is present.", "")[at % 3]
    return _tagged(
        stages | {name: f"{stages[name]} {extra}".strip() for name in ("observation", "answer")}
    ), not extra


def _drops_its_tags(at: int, stages: Stages) -> tuple[str, bool]:
    whole = _tagged(stages)
    forms = (f"{stages['answer']}###</s>", whole[: whole.index("</reason>") - 40], whole, "###</s>", whole)
    return forms[at % 5], at % 5 not in (1, 3)


MODELS: dict[str, Callable[[int, Stages], tuple[str, bool]]] = {
    "Invented: mixes up sides": _mixes_up_sides,
    "Invented: sees too much": _sees_too_much,
    "Invented: drops its tags": _drops_its_tags,
}


def _rows(model: Callable[[int, Stages], tuple[str, bool]]) -> Iterator[dict[str, Any]]:
    for at, record in enumerate(phantom_records()):
        question, reply = cortex.first_exchange(record)
        stages = stages_in(reply)[0]
        output, right = model(at, stages)
        about = {"case_id": record["image"], "question": question, "answer": stages["answer"]}
        yield about | {"prediction": output, "is_correct": right}


def seed_models(dataset: str) -> None:
    """Each has two simulated judges. The second is wrong about one answer in eight."""
    for number, (name, model) in enumerate(MODELS.items()):
        if Run.objects.filter(dataset__name=dataset, name=name).exists():
            continue
        rows, file = list(_rows(model)), settings.HOME / f"invented-model-{number + 1}.json"
        file.write_text(json.dumps(rows))
        import_run.run_here(f"Import the run {name}", path=str(file), dataset=dataset, name=name)
        for judge, errs in (("a simulated judge", False), ("a careless simulated judge", True)):
            verdicts = [
                row | {"is_correct": row["is_correct"] != (errs and at % 8 == 5)}
                for at, row in enumerate(rows)
            ]
            file.write_text(json.dumps(verdicts))
            import_verdicts.run_here(
                f"Import verdicts on {name}", path=str(file), dataset=dataset, run=name, model=judge
            )
