"""Stands in for months of reading: writes a review for every open assignment straight into a site's tables.

Of each 100 traces, 5 have their answer corrected and 2 are rejected, and on 1 the readers differ if there
are two. One trace in ten gets a flag, and every one a model's score.
"""

import json

import django
from django.db import connection, transaction

_EDITED = "(item_id % 100 < 5 OR (item_id % 100 = 7 AND slot = 1))"
_REJECTED = "item_id % 100 IN (5, 6)"
_OPEN = "batches_assignment a JOIN reviews_review r ON r.assignment_id = a.id WHERE a.state = 'open'"
_STAGES = ("task", "observation", "reason", "answer")


def _statements() -> list[str]:
    uuid = "gen_random_uuid()" if connection.vendor == "postgresql" else "lower(hex(randomblob(16)))"
    gathered = "jsonb_agg" if connection.vendor == "postgresql" else "json_group_array"
    reviews = f"""SELECT {gathered}(r.id) FROM batches_assignment a
        JOIN reviews_review r ON r.assignment_id = a.id WHERE a.item_id = batches_item.id"""

    def verdicts(stage: str, verdict: str, text: str, reasons: list[str], where: str) -> str:
        return f"""INSERT INTO reviews_stageverdict
            (review_id, stage, verdict, text, reasons, significant, accepted_with_rest, assisted)
            SELECT r.id, '{stage}', '{verdict}', '{text}', '{json.dumps(reasons)}', false, false, ''
            FROM {_OPEN} AND {where} ORDER BY r.id"""

    def outcomes(state: str, changes: dict[str, str], where: str) -> list[str]:
        return [
            f"""INSERT INTO reviews_resolution (item_id, state, changes, review_ids, reason, decided_at)
            SELECT id, '{state}', '{json.dumps(changes)}', ({reviews}), '', CURRENT_TIMESTAMP
            FROM batches_item WHERE state = 'pending' AND {where} ORDER BY id""",
            f"UPDATE batches_item SET state = '{state}' WHERE state = 'pending' AND {where}",
        ]

    return [
        f"""INSERT INTO reviews_review (assignment_id, reader_id, revision, request_id, request_digest,
            skip_reason, comment, active_seconds, without_scan, slices_seen, report_seen, flags_shown,
            submitted_at)
        SELECT id, reader_id, 1, {uuid}, '', '', '', 20 + id % 50, false, id % 90, false, false,
            CURRENT_TIMESTAMP
        FROM batches_assignment WHERE state = 'open' ORDER BY id""",
        *(verdicts(stage, "accept", "", [], "true") for stage in _STAGES[:3]),
        verdicts("answer", "accept", "", [], f"NOT ({_EDITED} OR {_REJECTED})"),
        verdicts("answer", "edit", "Left.", ["wrong_location"], _EDITED),
        verdicts("answer", "reject", "", ["false_finding"], _REJECTED),
        "UPDATE batches_assignment SET state = 'submitted', revision = 1 WHERE state = 'open'",
        *outcomes("verified", {"answer": "Left."}, "id % 100 < 5"),
        *outcomes("rejected", {}, "id % 100 IN (5, 6)"),
        *outcomes("disputed", {}, "id % 100 = 7 AND readers = 2"),
        *outcomes("verified", {}, "true"),
        """INSERT INTO scoring_flag (record_id, stage, rule, start, "end", message)
        SELECT id, 'answer', 'side', 0, 4, 'Invented.' FROM traces_record WHERE id % 10 = 0""",
        f"""INSERT INTO scoring_score (judge_id, record_id, "values", shortfall, lowest, passes)
        SELECT j.id, r.id, '{json.dumps(dict.fromkeys(_STAGES, 4))}', 0.25, 4, r.id % 20 > 0
        FROM traces_record r, scoring_judge j""",
    ]


def main() -> None:
    django.setup()
    from cortex_review.scoring.models import Judge
    from cortex_review.scoring.rubrics import BUILT_IN, find_rubric
    from cortex_review.traces.models import Dataset

    with transaction.atomic(), connection.cursor() as cursor:
        Judge.objects.create(dataset=Dataset.objects.get(), rubric=find_rubric(BUILT_IN), model="invented")
        if connection.vendor == "postgresql":
            # Checking millions of foreign keys would take longer than everything that is measured.
            cursor.execute("SET LOCAL session_replication_role = replica")
        for statement in _statements():
            cursor.execute(statement)
    if connection.vendor == "postgresql":
        # Months of reading would have given autovacuum time to do this.
        connection.cursor().execute("VACUUM ANALYZE")


if __name__ == "__main__":
    main()
