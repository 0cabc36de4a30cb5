"""A dataset's findings in total, from the summaries that the rule checks store."""

from collections import Counter
from typing import Any

from django.db.models import Count, Max, Min

from cortex_review.language.vocabulary import vocabulary
from cortex_review.scoring.models import ExaminationSummary, UnreadSentence
from cortex_review.traces.models import Dataset
from cortex_review.traces.selectors import cortex_records
from cortex_review.traces.stated_findings import rules_digest

_COMMONEST = 20


def dataset_totals(dataset: Dataset) -> dict[str, Any]:
    """Counts only the examinations whose summary is still true."""
    records = cortex_records(dataset).order_by()
    current = set(records.values_list("scan__examination").annotate(Count("pk"), Max("pk")))
    stored = ExaminationSummary.objects.filter(dataset=dataset, rules=rules_digest())
    summaries = [one for one in stored if (one.examination, one.traces, one.last_record) in current]
    traces: Counter[str] = Counter()
    for summary in summaries:
        traces.update(summary.present)
    examinations = Counter(name for one in summaries for name in one.present)
    disagreeing = Counter(name for one in summaries for name in one.disagreeing)
    known = vocabulary().findings
    unread = UnreadSentence.objects.filter(record__in=records.filter(stated__rules=rules_digest()))
    commonest = unread.values_list("text").annotate(traces=Count("*"), example=Min("record"))
    return {
        "examinations": len(summaries),
        "traces": sum(one.traces for one in summaries),
        "pending": len(summaries) < len(current),
        "sentences": sum(one.sentences for one in summaries),
        "not_understood": sum(one.not_understood for one in summaries),
        "findings": [
            {
                "finding": name,
                # A worker that was started with another vocabulary file may know a name that we do not.
                "organ": known[name].organ if name in known else "",
                "traces": traces[name],
                "examinations": examinations[name],
                "disagreeing": disagreeing[name],
            }
            for name in sorted(traces, key=lambda name: (-examinations[name], -traces[name], name))
        ],
        "commonest_not_understood": [
            {"text": text, "traces": number, "record": record}
            for text, number, record in commonest.order_by("-traces", "example", "text")[:_COMMONEST]
        ],
    }
