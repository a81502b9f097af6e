"""What the values of a mapped column mean, where their words tell, and a question where they do not."""

import re
from pathlib import Path

from comorbase.ingest.words import meaning
from comorbase.init.draft import Block, Keys, Question, as_key
from comorbase.init.samples import Sample
from comorbase.readers.headers import fold
from comorbase.readers.paths import table_name
from comorbase.sqltext import literal, quote
from comorbase.study.tables import WORD_COLUMNS

_PER_YEAR = {"y": 1, "m": 12, "w": 52.18, "d": 365.25}
_UNIT = re.compile(r"y(ears?|rs?)?|m(onths?)?|w(eeks?)?|d(ays?)?", re.IGNORECASE)

_IDENTIFYING = (
    "(pat|patient(en)?|person|first|last|middle|full|given|family|maiden|sur|fore|vor|nach|familien|geburts|for|efter)?"
    "(name|navn|namn)|nom|prenom|nombre|apellidos?|first|last|maiden|.*(address|adresse|street|stra(ss|ß)e|phone|telefon"
    "|email).*|tel|mobile|ssn|socialsecurity.*|nhs(no|number)|cpr(nr)?|personnummer|passport|(sv|versicherten)(nr|nummer)"
)


def explain_words(block: Block, sample: Sample) -> None:
    """Values that are not understood count as unknown, so that the study runs, until the user explains them."""
    for column in WORD_COLUMNS:
        if not (name := block.keys.get(f"columns.{column}")):
            continue
        meant = {value: meaning(column, value) for value in sorted(set(sample.columns[name]))}
        if column == "role" and {"A", "H"} <= {value.upper() for value in meant}:
            meant = {value: None if value.upper() == "H" else word for value, word in meant.items()}  # Danish: referral
        strange = [value for value, word in meant.items() if word is None]
        if strange in (["0"], ["1"], ["2"]) and len(meant) == 1:  # the first rows may hold only one of two values
            strange = ["0", "1"] if strange == ["0"] else ["1", "2"]
        deaths = [value for value, word in meant.items() if word == "true"]
        if not strange:
            continue
        if deaths and not any(value.isdigit() for value in meant):
            block.keys["values.died"] = {**dict.fromkeys(deaths, True), "*": False}
        elif column == "system":
            text = f'Which code systems are {", ".join(strange[:8])} in "{name}"? "" stands for the system of [source].'
            block.questions.append(Question(text, [{"values.system": dict.fromkeys(strange[:8], "")}], blocking=True))
        else:
            block.keys |= _lines(column, {value: word for value, word in meant.items() if word} | {"*": ""})
            text = f'What do {", ".join(strange)} mean in "{name}"? A value with no line leaves {column} unknown.'
            block.questions.append(Question(text, [_lines(column, guess) for guess in _guesses(column, strange)]))


def _lines(column: str, meanings: dict[str, str]) -> Keys:
    return {f"values.{column}.{as_key(value)}": word for value, word in meanings.items()}


def _guesses(column: str, values: list[str]) -> list[dict[str, str]]:
    """Examples of an answer."""
    if column == "sex":
        return [dict(zip(values, order, strict=False)) for order in ("MF", "FM")]
    first, rest = ("primary", "secondary") if column == "role" else ("false", "true")
    return [dict.fromkeys(values, rest) | ({values[0]: first} if values[0] in "01" else {})]


def leave_out_identifiers(block: Block, sample: Sample) -> None:
    """Further columns reach the warehouse and its frozen copies. Names and addresses do so only if asked for."""
    mapped = [name for key, name in block.keys.items() if key.startswith("columns.")]
    further = [name for name in sample.columns if name and name not in mapped]
    if private := [name for name in further if re.fullmatch(_IDENTIFYING, fold(name))]:
        block.keys["keep"] = [name for name in further if name not in private]
        block.comment = f"Left out of keep, since they may identify a person: {', '.join(private)}."


def join_deaths(block: Block, persons: Sample, deaths: Sample, person: str, day: str) -> None:
    """Give the persons their dates of death from a file of its own."""
    if persons.sheet or deaths.sheet or not table_name(Path(deaths.path)):
        block.questions.append(Question(f"Are the deaths in {deaths}? They are not read until a query joins them."))
        return
    names = [name for key, name in block.keys.items() if key.startswith("columns.") and name]
    own = ", ".join(f"p.{quote(name)}" for name in names) if block.keys.get("keep") == [] else "p.*"
    same_person = f"p.{quote(block.keys['columns.person_id'])}::VARCHAR = d.{quote(person)}::VARCHAR"
    block.keys["columns.death_date"] = "registered_death"
    block.keys["query"] = (
        f"SELECT {own}, d.{quote(day)} AS registered_death FROM persons AS p "
        f"LEFT JOIN {literal(deaths.path)} AS d ON {same_person}"
    )


def convert_age(block: Block, sample: Sample, age: str, unit: str) -> None:
    """An age whose unit varies by row is turned into years."""
    if not all(map(_UNIT.fullmatch, sample.columns[unit])) or sample.sheet:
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
