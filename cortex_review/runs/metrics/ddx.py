"""DDx-TRACE's route and trajectory metrics for one case. One that is undefined is None, never 0."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from cortex_review.formats import ddx_case
from cortex_review.formats.ddx_run import differential_in, leaders_of, match_of, requests_of, turns_of
from cortex_review.formats.fields import as_text, nested, number, objects, texts

ROUTE = ("S_ER", "B_opt", "B_inv", "S_order")
METRICS = ("S_dx", "S_loc", "S_ddx", *ROUTE, "S_traj", "S_conf", "Brier_top1")
_FINAL = {"diagnosis": "diagnosis", "location": "localization", "differential": "differential_list"}
_SIGNS = {"E": 1, "A": 1, "U": -1}


def _judgement(record: Any) -> dict[str, Any]:
    judge = nested(record, "result", "judge")
    return nested(judge, "by_mode", as_text(judge.get("default_mode")))


def judges_scores(record: Any) -> dict[str, float | None]:
    """The scores of the run's own judge, under the keys of the readers' rubric."""
    judged = _judgement(record)
    each = {
        as_text(one.get("diagnosis")): one.get("score") for one in objects(judged.get("trajectory_scores"))
    }
    return {key: number(each.get(name)) for name, key in leaders_of(record).items()} | {
        key: number(nested(judged, "final_scores", theirs).get("score")) for key, theirs in _FINAL.items()
    }


def _route(record: Any) -> dict[str, float | None]:
    if nested(record, "result", "debug").get("route_metrics_applicable") is False:
        return dict.fromkeys(ROUTE)
    unavailable = texts(record.get("unavailable"))
    route = {
        one.figure: one
        for one in ddx_case.examinations(record["case"])
        if not one.off_route and one.figure not in unavailable
    }
    asked = [match_of(request) for request in requests_of(record)]
    matched = [route[figure] for figure in dict.fromkeys(asked) if figure in route]
    essential = sum(one.essential for one in route.values())
    recall = sum(one.essential for one in matched) / essential if essential else None
    ranks = [one.order for one in matched if one.order is not None]
    in_order = [first < second for first, second in combinations(ranks, 2) if first != second]
    has_order = len({one.order for one in route.values()} - {None}) > 1
    return {
        "S_ER": recall,
        "B_opt": sum(not one.essential for one in matched) / max(1, len(matched)),
        "B_inv": asked.count("") / max(1, len(asked)),
        "S_order": fmean(in_order) if in_order else float(recall == 1) if has_order else None,
    }


def measure(record: Any, scores: Mapping[str, float | None]) -> dict[str, float | None]:
    """`scores` are from 0 to 3: the judge's, or readers' in their place."""
    shares = {key: None if score is None else score / 3 for key, score in scores.items()}
    differentials, keys = [differential_in(turn) for turn in turns_of(record)], leaders_of(record)
    leading = [shares.get(keys[next(iter(one))]) for one in differentials]
    horizon = int(min(number(record.get("horizon")) or len(leading), 1000))
    path = (leading + leading[-1:] * horizon)[: max(1, horizon)]
    labels = {
        as_text(one.get("diagnosis")): _SIGNS.get(as_text(one.get("label")), 0)
        for one in objects(_judgement(record).get("trajectory_labels"))
    }
    final, diagnosis = differentials[-1], shares.get("diagnosis")
    return {
        "S_dx": diagnosis,
        "S_loc": shares.get("location"),
        "S_ddx": shares.get("differential"),
        **_route(record),
        "S_traj": None if None in path else mean(path),
        "S_conf": sum(chance * labels.get(name, 0) for name, chance in final.items()) if labels else None,
        "Brier_top1": None if diagnosis is None else (max(final.values()) - diagnosis) ** 2,
    }


def mean(values: Sequence[float | None]) -> float | None:
    """The mean of the values that are defined."""
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
