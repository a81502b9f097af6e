"""What the values of a mapped column mean, where their words tell, and a question where they do not."""

import re

from comorbase.ingest.names import NAMES
from comorbase.ingest.words import meaning
from comorbase.init.draft import Block, Keys, Question, as_key
from comorbase.init.samples import Sample
from comorbase.readers.headers import fold, matching
from comorbase.sqltext import literal, quote
from comorbase.study.tables import WORD_COLUMNS

_PER_YEAR = {"y": 1, "m": 12, "w": 52.18, "d": 365.25}
_UNIT = re.compile(r"y(ears?|rs?)?|m(onths?)?|w(eeks?)?|d(ays?)?", re.IGNORECASE)


def explain_words(block: Block, sample: Sample) -> None:
    """Ask about values that are not understood. The trial takes them as unknown."""
    for column in WORD_COLUMNS:
        if not (given := block.keys.get(f"columns.{column}")):
            continue
        header = list(sample.columns)
        names = [header[at] for own in ([given] if isinstance(given, str) else given) for at in matching(own, header)]
        name, values = names[0], {value for own in names for value in sample.columns[own]}
        meant = {value: meaning(column, value) for value in sorted(values)}
        if column == "role" and {"A", "H"} <= {value.upper() for value in meant}:
            meant = {value: None if value.upper() == "H" else word for value, word in meant.items()}  # Danish: referral
        is_flag = not re.fullmatch(NAMES["died"][1], fold(name)) and values <= {"0", "1"}
        if column == "died" and not is_flag:  # among the codes for where a patient went, 1 is home
            meant = {value: None if value.isdigit() else word for value, word in meant.items()}
        strange = [value for value, word in meant.items() if word is None]
        if strange in (["0"], ["1"], ["2"]) and len(meant) == 1:  # the first rows may hold only one of two values
            strange = ["0", "1"] if strange == ["0"] else ["1", "2"]
        deaths = [value for value, word in meant.items() if word == "true"]
        if not strange:
            continue
        if column == "died" and deaths and not any(value.isdigit() for value in meant):
            block.keys["values.died"] = {**dict.fromkeys(deaths, True), "*": False}
        elif column == "system":
            text = f'Which code systems are {", ".join(strange[:8])} in "{name}"? "" stands for the system of [source].'
            block.questions.append(Question(text, [{"values.system": dict.fromkeys(strange[:8], "")}], assumed=True))
        elif column == "direction":
            answers = [_lines(column, guess) for guess in _guesses(column, strange)]
            block.questions.append(
                Question(f'What is meant by {", ".join(strange)} in "{name}"?', answers, assumed=True)
            )
        else:
            block.keys |= _lines(column, {value: word for value, word in meant.items() if word} | {"*": ""})
            text = f'What is meant by {", ".join(strange)} in "{name}"? A value with no line leaves {column} unknown.'
            text += ' Write "true" for those that mean yes.' * (column in ("died", "present_on_admission"))
            block.questions.append(Question(text, [_lines(column, guess) for guess in _guesses(column, strange)]))


def _lines(column: str, meanings: dict[str, str]) -> Keys:
    return {f"values.{column}.{as_key(value)}": word for value, word in meanings.items()}


def _guesses(column: str, values: list[str]) -> list[dict[str, str]]:
    """Examples of an answer."""
    if pair := {"sex": ("M", "F"), "direction": ("in", "out")}.get(column):
        values = [value for value in values if value != "0" or len(values) <= 2]
        return [dict(zip(values, order, strict=False)) for order in (pair, pair[::-1])]
    if column == "role":
        return [{value: "primary" if value == "1" else "secondary" for value in values}]
    return [dict.fromkeys(values, "false")]


def convert_age(block: Block, sample: Sample, age: str, unit: str) -> None:
    """An age whose unit varies by row is turned into years."""
    plain_id = isinstance(own := block.keys["columns.stay_id"], str) and own in sample.columns
    if not all(map(_UNIT.fullmatch, sample.columns[unit])) or sample.sheet or not plain_id:
        block.keys["columns.age"] = ""
        block.questions.append(Question(f'What are the units in "{unit}"? Age stays unread until a query gives years.'))
        return
    cases = " ".join(f"WHEN {literal(letter)} THEN {count}" for letter, count in _PER_YEAR.items())
    years = f"floor(TRY_CAST({quote(age)} AS DOUBLE) / CASE lower(left({quote(unit)}, 1)) {cases} END)"
    names = dict.fromkeys(
        name for key, name in block.keys.items() if key.startswith("columns.") and name and name != age
    )
    block.keys["path"] = sample.path
    block.keys["query"] = f"SELECT {', '.join(map(quote, names))}, {years} AS {quote(age)} FROM stays"
    block.comment = f'The query gives "{age}" in years, since "{unit}" says that it may be in months or days.'
