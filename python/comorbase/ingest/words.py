"""What the values of sex, role, died and system mean."""

import re
from collections.abc import Iterable, Mapping

from comorbase.codes.systems import system_named
from comorbase.errors import UserError
from comorbase.readers.headers import fold

UNKNOWN = ""
_SPELLINGS = {
    "sex": {
        "F": "f female woman women w k kvinde kvinna kvinne nainen weiblich frau femme v vrouw mujer",
        "M": "m male man men mand mann mies männlich homme hombre",
        UNKNOWN: "u unk unknown unknowninvalid other o x d diverse nonbinary intersex indeterminate undetermined "
        "notstated notknown notspecified missing ukendt",
    },
    "role": {
        "primary": "primary principal main p a h hoved action aktionsdiagnose true yes",
        "secondary": "secondary additional other s b bi bidiagnose false no",
        UNKNOWN: "unknown",
    },
    "died": {
        "true": "1 true t yes y ja j dead died deceased death expired",
        "false": "0 false f no n nej nein alive survived",
        UNKNOWN: "unknown",
    },
    # 1 needs a mapping: it is yes in a column of flags, and "exempt from reporting" in American claims.
    "present_on_admission": {"true": "y yes true t", "false": "n no false f", UNKNOWN: "u w e x unknown exempt"},
    "direction": {
        "in": "in i immigration immigrated inv indvandring invandring",
        "out": "out u e emigration emigrated utv udvandring utvandring",
    },
}
_MEANINGS = {
    column: {word: meant for meant, words in spellings.items() for word in words.split()}
    for column, spellings in _SPELLINGS.items()
}
_EXAMPLES = {
    "sex": ("M", "F"),
    "role": ("primary", "secondary"),
    "died": ("true", "false"),
    "present_on_admission": ("true", "false"),
    "direction": ("in", "out"),
    "system": ("icd9", "icd10"),
}


def _form(text: str) -> str:
    """Signs are values too, as the + of a Danish supplementary code is."""
    text = re.sub(r"^(\d+)\.0$", r"\1", text.strip())
    return fold(text) if re.search(r"[^\W\d_]", text) else text


def meaning(column: str, text: str) -> str | None:
    """What a value means; "" for unknown, and None where it is not understood."""
    return system_named(text) if column == "system" else _MEANINGS[column].get(_form(text))


def read_words(
    column: str, texts: Iterable[str], given: Mapping[str, str | bool], table: str, where: str
) -> dict[str, str]:
    """The meaning of each distinct value of a column, by the study's mapping or else as a word."""
    mapping = {}
    for value, stated in given.items():
        meant = UNKNOWN if stated == UNKNOWN else meaning(column, str(stated))
        if meant is None:
            allowed = '", "'.join(_EXAMPLES[column])
            raise UserError(f'[source.{table}] values maps {column} "{value}" to "{stated}". Write "{allowed}" or "".')
        mapping[_form(value)] = meant
    found = {text: mapping.get(_form(text), mapping.get("*", meaning(column, text))) for text in sorted(texts)}
    if strange := [text for text, meant in found.items() if meant is None]:
        pairs = ", ".join(f'"{text}" = "{meant}"' for text, meant in zip(strange, _EXAMPLES[column], strict=False))
        raise UserError(
            f"{where} has values that need a mapping: {', '.join(strange[:8])}{', ...' * (len(strange) > 8)}. "
            f"Say what they mean in [source.{table}], in this form: values = {{ {column} = {{ {pairs} }} }}. "
            f'The meaning "" is unknown, and columns = {{ {column} = "" }} leaves the column unread.'
        )
    return {text: meant or UNKNOWN for text, meant in found.items()}
