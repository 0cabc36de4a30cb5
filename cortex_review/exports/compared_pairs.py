"""Which of two outputs for one question the readers of a blind comparison preferred."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

from cortex_review.batches.models import Batch, Item
from cortex_review.reviews.models import Ranking
from cortex_review.reviews.outcomes import latest_resolutions


def preferred_pairs(batches: Sequence[Batch]) -> list[tuple[int, int]]:
    """The records of the better and the worse output. Most of the rankings decide.

    Where nobody ranked them, one that was verified as it stood is better than one that was rejected.
    """
    compared = [batch for batch in batches if batch.runs]
    items = Item.objects.filter(batch__in=compared, scan__exclusion="").exclude(state=Item.State.EXCLUDED)
    rows = list(
        items.order_by("pk").values_list("pk", "batch", "question", "record", "record__text", "state")
    )
    votes: Counter[tuple[int, int]] = Counter()
    ranked = set()
    for ranks in Ranking.objects.filter(batch__in=compared).values_list("ranks", flat=True):
        ranked |= set(map(int, ranks))
        votes.update(
            (int(one), int(other)) for one, other in permutations(ranks, 2) if ranks[one] < ranks[other]
        )
    unchanged = (
        {
            item
            for item, changes in latest_resolutions(*compared).values_list("item", "changes")
            if not changes
        }
        if compared
        else set()
    )
    by_question = defaultdict(list)
    for pk, batch, question, record, text, state in rows:
        by_question[batch, question].append((pk, record, text.partition('"conversations"')[2], state))
    return [
        (record, other_record)
        for own in by_question.values()
        for (one, record, text, state), (other, other_record, other_text, other_state) in permutations(own, 2)
        if text != other_text
        and (
            votes[one, other] > votes[other, one]
            if ranked.issuperset((one, other))
            else (state, other_state) == (Item.State.VERIFIED, Item.State.REJECTED) and one in unchanged
        )
    ]
