"""Code lists in the study file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from comorbase.sections import Section, StudyPath

LIST_SYSTEMS = ("icd9", "icd10", "atc", "procedure")


def _as_entries(value: Any) -> Any:
    entries = value if isinstance(value, list | tuple) else [value]
    for entry in entries:
        if not isinstance(entry, str):
            raise ValueError(f'write each code as text in quotes, such as "428.0", not as {entry!r}')
    return entries


Entries = Annotated[list[str], BeforeValidator(_as_entries)]


class CodeTable(Section):
    """A code list by system, or from a file.

    An entry is a code with everything under it ("I50"), a range ("I20-I25"), the name of another list,
    or an exception to the rest ("!I25.2").
    """

    icd9: Entries | None = Field(None, description="ICD-9 entries. An empty list says that there are none.")
    icd10: Entries | None = Field(None, description="ICD-10 entries. An empty list says that there are none.")
    atc: Entries | None = Field(None, description="ATC entries, for rules on drugs.")
    procedure: Entries | None = Field(None, description="Procedure entries, for rules on procedures.")
    file: StudyPath | None = Field(
        None, description="A table with one entry per row, and optionally a column named system."
    )
    column: str | None = Field(None, description='The column of the file that has the entries. Default: "code".')
    system: Literal["icd9", "icd10", "atc", "procedure"] | None = Field(
        None, description="The system of a file that has no system column. Default: the source's only system."
    )

    @model_validator(mode="after")
    def _has_codes(self) -> Self:
        if self.file is None and (self.column or self.system):
            raise ValueError('column and system describe a file. Give file, or write the codes as icd10 = ["I50"]')
        if self.file is None and not any(getattr(self, system) for system in LIST_SYSTEMS):
            raise ValueError('the code list is empty. Give codes, as in icd10 = ["I50"], or a file')
        return self


def _form(value: Any) -> str:
    return "text" if isinstance(value, str) else "table" if isinstance(value, dict | CodeTable) else "entries"


CodeSpec = Annotated[
    Annotated[str, Tag("text")]
    | Annotated[Entries, Field(min_length=1), Tag("entries")]
    | Annotated[CodeTable, Tag("table")],
    Discriminator(_form),
]
"""One entry, a plain list of entries in the source's only system, or a table of them by system."""


def entry_name(entry: str) -> str:
    """An entry without the mark of an exception."""
    return entry.strip().removeprefix("!").strip()
