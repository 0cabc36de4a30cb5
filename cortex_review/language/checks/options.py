"""Whether the answer to a multiple-choice question is one of its options."""

import re
from collections.abc import Iterator

from cortex_review.formats.question import Question
from cortex_review.formats.trace import Stage
from cortex_review.language.checks.flags import Flag, quoted
from cortex_review.language.sentences import sentences_of
from cortex_review.language.terms import terms_in, words_of

_LETTER = re.compile(
    r"^\W*(?:(?:final |correct |best )?answer\W+)?(?:\(([a-z])\)|([a-z])(?:[).:,]|\s+[-–—]|\W*$))"
    r"|\b(?:option|choice|answer is|answer:)\W+(?:option\W+)?"
    r"(?:(?<=\()([a-z])\)|(?-i:([A-Z]))\b|([b-z])\b)|\(([a-h])\)",
    re.I,
)
_FILLER = frozenset(("a", "an", "the", "of", "in", "is", "are", "there", *",:;()?—|"))


def chosen_letter(answer: str) -> re.Match[str] | None:
    return _LETTER.search(answer)


def letter_of(found: re.Match[str] | None) -> str:
    return "".join(found.groups("")).lower() if found else ""


def _content(text: str) -> list[str]:
    return [word.removesuffix("s") for word in words_of(text) if word not in _FILLER]


def _senses(text: str) -> set[str]:
    """Its words, with what abbreviations and synonyms stand for."""
    known = [
        name
        for _, _, meaning in terms_in(words_of(text))
        for name in (
            *meaning.sides,
            *meaning.lobes,
            meaning.appearance,
            meaning.structure,
            *dict(meaning.findings),
        )
    ]
    return set(_content(" ".join([text, *known])))


def option_flags(question: Question, answer: Stage) -> Iterator[Flag]:
    options = {option["letter"].lower(): option["text"] for option in question.options}
    first = next(sentences_of(answer.text), None)
    if not options or not first:
        return
    found = chosen_letter(answer.text)
    if not found:
        said = _senses(answer.text)
        if all(len(set(words) & said) < len(set(words)) / 2 for words in map(_content, options.values())):
            yield Flag(
                answer.key, "option", first.start, first.end, f"{quoted(first.text)} is none of the options."
            )
        return
    letter = letter_of(found)
    if letter not in options:
        message = f"The answer is ({letter}), but the options end at ({max(options)})."
        yield Flag(answer.key, "option", found.start(), found.end(), message)
        return
    after = re.match(r"\W*((?:[^.;\n]|\.(?=\d))*)", answer.text[found.end() :])
    before = re.split(r"[.:\n]\s", answer.text[: found.start()])[-1]
    phrase = (
        after[1]
        if after and after[1] and not before.strip("*_ ")
        else f"{before} {after[1] if after else ''}"
    )
    fits = {key: _fit(_content(text), _content(phrase), _senses(phrase)) for key, text in options.items()}
    best = max(fits, key=fits.__getitem__)
    if fits[best] >= 1 > fits[letter] or fits[best] >= 2 > fits[letter]:
        message = (
            f"The answer is ({letter}) {quoted(options[letter])}, "
            f"but its words are those of ({best}) {quoted(options[best])}."
        )
        yield Flag(answer.key, "option", found.start(), found.end() + (after.end() if after else 0), message)


def _fit(option: list[str], words: list[str], senses: set[str]) -> float:
    """2 if the words start with the option, and otherwise the share of it that they hold."""
    if not option:
        return 0
    return 2 if words[: len(option)] == option else len(set(option) & senses) / len(set(option))
