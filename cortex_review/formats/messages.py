"""The text of a chat message, whose content is a string or a list of typed parts."""

import re
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

_TEXT_TYPES = (None, "text", "input_text", "output_text")
_IMAGE_TYPES = ("image", "image_url", "input_image")
_TOKEN = re.compile(r"\w+|\W")
# What holds a piece of text, and under which key or index.
_Slot = tuple[Any, Any]


def content_field(message: dict[str, Any]) -> str:
    return "content" if message.get("value") is None else "value"


def _slot(parts: list[Any], index: int) -> _Slot | None:
    if isinstance(part := parts[index], str):
        return parts, index
    if isinstance(part, dict) and part.get("type") in _TEXT_TYPES:
        return next(((part, key) for key in ("text", "value") if isinstance(part.get(key), str)), None)
    return None


def text_of_parts(parts: list[Any], by_model: bool) -> str:
    """A model's parts are joined with no separator, so that every character of a stage is in some part."""
    texts = []
    for index, part in enumerate(parts):
        if slot := _slot(parts, index):
            texts.append(slot[0][slot[1]])
        elif not by_model and isinstance(part, dict) and part.get("type") in _IMAGE_TYPES:
            texts.append("<image>")
    return ("" if by_model else "\n").join(texts)


def replace_text(message: dict[str, Any], start: int, end: int, new: str) -> None:
    """Edits a model's message. If a stage spans several parts, each part keeps its own words."""
    content = message[field := content_field(message)]
    if isinstance(content, str):
        message[field] = content[:start] + new + content[end:]
        return
    touched, at = [], 0
    for holder, key in filter(None, (_slot(content, index) for index in range(len(content)))):
        length = len(holder[key])
        # An empty stage belongs to the part that its closing tag starts in.
        if at < max(end, start + 1) and start < at + length:
            touched.append((holder, key, max(start - at, 0), min(end - at, length)))
        at += length
    pieces = _divided(new, [holder[key][first:last] for holder, key, first, last in touched])
    for (holder, key, first, last), piece in zip(touched, pieces, strict=True):
        holder[key] = holder[key][:first] + piece + holder[key][last:]


def _divided(new: str, old: list[str]) -> list[str]:
    """The new text, cut at the places that correspond to the ends of the old pieces."""
    if len(old) == 1:
        return [new]
    before, after = _TOKEN.findall("".join(old)), _TOKEN.findall(new)
    old_at, new_at = ([0, *accumulate(map(len, tokens))] for tokens in (before, after))
    blocks = SequenceMatcher(None, before, after).get_opcodes()
    cuts = [0]
    for end in accumulate(map(len, old[:-1])):
        change, first, _, new_first, new_last = next(one for one in blocks if end <= old_at[one[2]])
        cuts.append(new_at[new_first] + end - old_at[first] if change == "equal" else new_at[new_last])
    return [new[first:last] for first, last in zip(cuts, [*cuts[1:], len(new)], strict=True)]
