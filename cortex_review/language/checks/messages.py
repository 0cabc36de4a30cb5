"""A flag's message: one plain sentence that says what differs from what."""

from cortex_review.language.checks.comparison import Account
from cortex_review.language.mentions import ABSENT, Mention
from cortex_review.language.wording import size_words, where


def differs(
    mention: Mention, said: Account, other: Account, check: str, who: str, plural: bool = False
) -> str:
    """`who` holds the `other` account, as in "the observation" or "12 other traces"."""
    what, s = f"the {mention.finding or 'abnormality'}", "" if plural else "s"
    if check == "size":
        return f"Gives {what} as {size_words(said.sizes)}, but {who} give{s} {size_words(other.sizes)}."
    if check == "presence" and mention.status == ABSENT:
        return f"Denies {mention.finding}, which {who} report{s}."
    if check == "presence":
        return f"Reports {mention.finding}, which {who} {'deny' if plural else 'denies'}."
    if said.pairs and said.places <= other.places:
        size, place = min(said.pairs)
        return f"Puts {what} of {size_words([size])} {where([place])}, but {who} put{s} that one elsewhere."
    return f"Puts {what} {where(said.places)}, but {who} put{s} it {where(other.places)}."
