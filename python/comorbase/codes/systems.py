"""The code systems, and what a well-formed code looks like in each."""

import re
from contextlib import suppress

SYSTEMS = ("icd10", "icd9", "icd10-dk", "mixed")
"""What a source can declare. Danish codes lose their prefix and are ICD-10 from then on. Mixed ones are
ICD-9 or ICD-10 by their form."""

TITLES = {
    "mixed": "mixed ICD-9 and ICD-10",
    "icd9": "ICD-9",
    "icd10": "ICD-10",
    "icd10-dk": "Danish ICD-10",
    "atc": "ATC",
    "procedure": "procedure",
}

# ICD-10-CM has letters in a few categories (C7A, QA0) and most national versions have them further on.
# None uses O, which keeps a mistyped zero out.
_FORMS = {
    "icd10": re.compile(r"([A-Z][0-9][0-9AB]|QA[0-9])(?:\.?([0-9A-NP-Z]{1,5}))?"),
    "icd9": re.compile(r"([0-9]{3}|V[0-9]{2})(?:\.?([0-9]{1,2}))?|(E(?:0[0-3]|[89][0-9])[0-9])(?:\.?([0-9]))?"),
    "atc": re.compile(r"([A-Z](?:[0-9]{2}(?:[A-Z](?:[A-Z](?:[0-9]{2})?)?)?)?)"),
    "procedure": re.compile(r"([0-9A-Z]+)(?:\.([0-9A-Z]+))?"),
}
_DANISH_PREFIX = re.compile(r"D(?=[A-Z][0-9]{2})")
_DANISH_O = re.compile(r"[A-Z][0-9]{2}\.?[0-9][A-Z]?O[0-9A-Z]?")
"""Denmark subdivides a code by letters, O among them."""
_NAMES = {
    "icd9": re.compile(r"(icd)?0?9(cm)?(dx)?"),
    "icd10": re.compile(r"(icd)?10(cm|who|gm|am|ca|se)?(dx)?"),
    "icd10-dk": re.compile(r"(icd)?10dk|sks"),
    "mixed": re.compile(r"mixed"),
}


def system_named(text: object) -> str | None:
    """The system that a value such as 9, 10.0, "ICD-10-CM" or "icd10-dk" stands for."""
    with suppress(ValueError):
        text = f"{float(str(text).replace(',', '.')):g}"
    name = re.sub(r"[\s_-]", "", str(text).lower())
    return next((system for system, form in _NAMES.items() if form.fullmatch(name)), None)


def row_system(named: str | None, default: str) -> str:
    """A row's system. In a Danish source, a row that says ICD-10 has the prefix too."""
    return default if named is None or (named, default) == ("icd10", "icd10-dk") else named


def well_formed(text: str, system: str) -> str | None:
    """The code without its dot, if this upper-case text is one code of the system."""
    if system == "icd10-dk":
        code = text[1:] if _DANISH_PREFIX.match(text) else text
        return code.replace(".", "") if _DANISH_O.fullmatch(code) else well_formed(code, "icd10")
    match = _FORMS[system].fullmatch(text)
    return "".join(match.groups("")) if match else None


def category_of(system: str, code: str) -> str:
    """The first three characters; four for an ICD-9 E code."""
    return code[: 4 if system == "icd9" and code.startswith("E") else 3]
