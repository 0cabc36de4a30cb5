"""The findings that a clause names or describes, and whether the cues before them deny or doubt each."""

import re

from cortex_review.language.claim import ABSENT, PRESENT, UNSURE, Claim, Setting, regions_in
from cortex_review.language.sentences import Sentence
from cortex_review.language.vocabulary import FINDINGS, Term

_NOT_IN = {name: frozenset(finding.get("not_in", ())) for name, finding in FINDINGS.items()}
_TELLING = frozenset(
    ("denies", "doubts", "affirms", "introduces", "negates", "finding", "sign", "state", "region")
)
_STARTS_ANEW = frozenset(("finding", "organ", "affirms", "introduces"))
_OUTSIDE_THE_CHEST = frozenset(("neck", "abdomen", "breast"))
_LOBE = re.compile("upper|middle|lower")


def mentions_in(
    clause: list[Term], kinds: set[str], sentence: Sentence, setting: Setting, around: list[Term]
) -> list[Claim]:
    """`kinds` are those of the clause's terms, and `around` is the rest of its sentence."""
    claims = []
    status, denied_something, negated, regions = PRESENT, False, False, setting.regions
    last_denied = max(at for at, meaning in clause if "denied" in meaning) if "denied" in kinds else -9
    for index, (at, meaning) in enumerate(clause):
        if _TELLING.isdisjoint(meaning):
            continue
        if "denies" in meaning and status != UNSURE:
            status = ABSENT
        elif "doubts" in meaning or (denied_something and ("affirms" in meaning or "introduces" in meaning)):
            status = UNSURE
        negated = negated or "negates" in meaning
        own = status if status != PRESENT else ABSENT if at < last_denied else UNSURE if negated else PRESENT
        if own == PRESENT and "state" in meaning and _qualifies_denial(clause, index):
            own = ABSENT
        if "finding" in meaning or "sign" in meaning:
            lies_in = _region_after(clause, index) or regions
        for finding in meaning.get("finding", ()):
            denied_something = status == ABSENT
            if finding == "effusion":
                claims.append(_effusion(clause, at, own, sentence, regions_in(around) | setting.regions))
            elif not lies_in or not lies_in <= _NOT_IN[finding]:
                claims.append(Claim(finding, own, sentence, at))
        for finding in meaning.get("sign", ()):
            if not lies_in or not lies_in <= _NOT_IN[finding]:
                claims.append(Claim(finding, own, sentence, at, True))
        for finding in sorted(_organs_of(clause, index, setting)) if "state" in meaning else ():
            if f"present {finding}" in meaning:
                claims.append(Claim(finding, ABSENT if negated and status == PRESENT else own, sentence, at))
            elif f"absent {finding}" in meaning:
                claims.append(Claim(finding, ABSENT if own == PRESENT else UNSURE, sentence, at))
        if "region" in meaning:
            regions = frozenset((meaning["region"],))
    return claims


def _qualifies_denial(clause: list[Term], index: int) -> bool:
    """As in "lymph nodes were not seen in pathological size", where the denial comes before the state."""
    for _, meaning in reversed(clause[:index]):
        if "denied" in meaning:
            return not any("organ" in later for _, later in clause[index + 1 : index + 3])
        if meaning.get("pause") in (",", ":", "(") or not _STARTS_ANEW.isdisjoint(meaning):
            break
    return False


def _region_after(clause: list[Term], index: int) -> frozenset[str]:
    """As in "a nodule is seen in the left thyroid lobe". One that names a lung or its lobe is about that."""
    if any(one.get("region") == "lungs" or _LOBE.search(one.get("place", "")) for _, one in clause):
        return frozenset()
    for _, meaning in clause[index + 1 :]:
        if "finding" in meaning or "relates" in meaning or meaning.get("pause") in ("and", "or"):
            break
        if "region" in meaning:
            return _OUTSIDE_THE_CHEST & {meaning["region"]}
    return frozenset()


def _effusion(clause: list[Term], at: int, status: str, sentence: Sentence, topic: frozenset[str]) -> Claim:
    sided = any("place" in meaning and abs(near - at) < 5 for near, meaning in clause)
    cardiac = bool(topic & {"heart", "pericardium"})
    if "pericardium" in topic and "pleura" not in topic and not sided:
        return Claim("pericardial effusion", status, sentence, at)
    if sided or ("pleura" in topic and not cardiac) or (status == ABSENT and not cardiac):
        return Claim("pleural effusion", status, sentence, at)
    return Claim("effusion", UNSURE if status == ABSENT else status, sentence, at)


def _organs_of(clause: list[Term], index: int, setting: Setting) -> set[str]:
    """What a word such as "enlarged" is said of: the next thing named, or else what came before it."""
    at, own = clause[index]
    for near, meaning in clause[index + 1 :]:
        if (
            near - at > 10
            or (meaning.get("pause") in (",", "(", ":") and near > at + 1)
            or "denies" in meaning
            or "affirms" in meaning
        ):
            break
        if "finding" in meaning and near - at < 3:
            return set()
        if "organ" in meaning and any(f"{holds} {meaning['organ']}" in own for holds in (PRESENT, ABSENT)):
            joined = clause[index + 1][0] == at + 1 and clause[index + 1][1].get("pause") == "and"
            if not joined and (near - at < 4 or not any("organ" in other for _, other in clause[:index])):
                return {meaning["organ"]}
    found: set[str] = set()
    for near, meaning in reversed(clause[:index]):
        if at - near > 9 or (found and meaning.get("pause") == ","):
            break
        found |= {meaning["organ"]} if "organ" in meaning else set()
    return found or {meaning["organ"] for _, meaning in setting.subjects if "organ" in meaning and at < 5}
