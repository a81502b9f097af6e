"""A study file in the making: its sections, its comments and its open questions."""

import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

Keys = dict[str, Any]
"""Settings by their dotted key, such as columns.code. One to a line, so that any line can be switched on alone."""


@dataclass
class Question:
    """Something that the files do not tell. Each answer is a few lines, written as comments."""

    text: str
    answers: list[Keys] = field(default_factory=list)
    blocking: bool = True
    """Whether a refresh stops until it is answered. Only what cannot make a result wrong may stay open."""
    assumed: bool = False
    """Whether the trial needs an answer, and takes the first."""

    def heading(self, number: int) -> str:
        return f"QUESTION {number}{' (needs an answer)' * self.blocking}: {self.text}"


@dataclass
class Block:
    """One section."""

    name: str
    comment: str = ""
    keys: Keys = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    off: bool = False
    """Whether the whole section is written as comments."""


def listed(names: Sequence[object]) -> str:
    return ", ".join(map(str, names[:20])) + ", ..." * (len(names) > 20)


def as_key(name: str) -> str:
    """A text as one part of a key."""
    return name if re.fullmatch(r"[A-Za-z0-9_]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{as_key(name)} = {_value(inner)}" for name, inner in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _lines(keys: Keys, prefix: str = "") -> list[str]:
    return [f"{prefix}{key} = {_value(value)}" for key, value in keys.items()]


def _comment(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return [
        f"# {line}" for line in textwrap.wrap(printable.strip(), 116, break_long_words=False, break_on_hyphens=False)
    ]


def questions_of(blocks: list[Block]) -> list[Question]:
    """Every question, in the order in which the file numbers them."""
    return [question for block in blocks for question in block.questions]


def render(blocks: list[Block], *, guess: bool = False) -> str:
    """The file's text. With `guess`, no question stops a refresh, so that a trial can run."""
    lines, number = [], 0
    for block in blocks:
        prefix = "# " * block.off
        heading = f"[[{block.name}]]" if sum(other.name == block.name for other in blocks) > 1 else f"[{block.name}]"
        lines += [*_comment(block.comment), *([prefix + heading] if block.name else [])]
        lines += _lines(block.keys, prefix)
        for question in block.questions:
            number += 1
            lines += _comment(question.heading(number))
            for place, answer in enumerate(question.answers):
                chosen = guess and question.assumed and place == 0
                lines += ["# or"] * (place > 0) + _lines(answer, "" if chosen else "# ")
            if question.blocking and not guess:
                lines.append(f'question_{number} = "open"  # delete this line when you have answered')
        lines.append("")
    return "\n".join(lines)
