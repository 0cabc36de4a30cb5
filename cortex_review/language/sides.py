"""Words that may give a side. They are read generously, since one too many only keeps two sentences apart."""

import re

_NAMED = (
    r"(?:right|left)\w*|[rl]t?|[rl](?:[uml][lz]|mb|pa|hs)|lad|rca|lcx|lingul\w+|middle lobe|dextr\w+|"
    r"la?evo\w+|sinist\w+|bi(?:lateral|bas|apical)\w*|(?:minor|horizontal) fissure|intermedius"
)
_RELATIVE = (
    r"(?:ipsi|contra|homo|hetero)[- ]?(?:lateral|lesional)\w*|counterparts?|side of|"
    r"(?:same|that|this|other|opposite|opposing|(?:un)?affected|(?:un)?involved|diseased|healthy|abnormal|"
    r"operated|symptomatic|corresponding|fellow|former|latter|said|one)[- ](?:\w+ )?"
    r"(?:sided?|half|lung|lobe|segment|hemi\w+|base|apex|hilum|pleura\w*|breast|axilla|kidney|adrenal)"
)
_SIDE = re.compile(rf"\b(?:{_NAMED}|{_RELATIVE})\b")
_IS_RELATIVE = re.compile(_RELATIVE)
_ADVERB = re.compile(
    r"(?<!the )\bright (?:next|at|by|on|in|up|above|below|be\w+|under|against|t?here)\b", re.I
)


def sides_in(text: str) -> tuple[str, ...]:
    """In order. "RUL" and "right" are both "right", and a phrase such as "the same side" is itself."""
    return tuple(_plain(found) for found in _SIDE.findall(" ".join(text.lower().split())))


def _plain(word: str) -> str:
    return {"r": "right", "l": "left"}[word[0]] if re.fullmatch("[rl][uml]l", word) else word


def is_relative(sides: tuple[str, ...]) -> bool:
    """Whether one of them is known only from another side, as "ipsilateral" is."""
    return any(map(_IS_RELATIVE.match, sides))


def names_side_as_adverb(text: str) -> bool:
    """As in "right next to the aorta"."""
    return bool(_ADVERB.search(text))
