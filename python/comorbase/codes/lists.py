"""Resolve a code list, with the lists and files that it names, to the codes of one system."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from comorbase.codes.indices import BUILTIN, builtin_index
from comorbase.codes.patterns import CodeSet, Span, parse_span
from comorbase.codes.reference import DATA
from comorbase.codes.short_codes import full_builtin
from comorbase.codes.spec import LIST_SYSTEMS, CodeSpec, CodeTable, entry_name
from comorbase.codes.systems import TITLES
from comorbase.codes.tables import read_list
from comorbase.errors import UserError, did_you_mean

_EXAMPLES = {
    "icd9": '"428", "428.0" or "410-414"',
    "icd10": '"I50", "I50.0" or "I20-I25"',
    "atc": '"A10B" or "A10BA02"',
    "procedure": '"KFNG" or "36.1"',
}


@cache
def builtin_lists() -> dict[str, CodeTable]:
    """The built-in lists. Each of Charlson's and Elixhauser's conditions is one too, such as charlson.dementia."""
    tables = tomllib.loads((DATA / "lists.toml").read_text(encoding="utf-8"))
    for index in map(builtin_index, BUILTIN):
        for condition in index.conditions if index.every_cohort else ():
            table = tables[f"{index.name}.{condition.name}"] = {}
            for system, span, excluded, *_ in condition.ranges:
                table[system] = f"{table.get(system, '')} {'!' * excluded}{'-'.join(dict.fromkeys(span))}"
    return {
        name: CodeTable.model_construct(**{system: table[system].split() for system in LIST_SYSTEMS if system in table})
        for name, table in tables.items()
    }


def _condition(name: str, system: str) -> CodeSet | None:
    """The codes of a condition as its index counts them or, for published.charlson.dementia, as they were published."""
    own = name.removeprefix("published.")
    index, _, key = own.partition(".")
    if index not in BUILTIN or own not in builtin_lists():
        return None
    [condition] = (condition for condition in full_builtin(index).conditions if condition.name == key)
    held = condition.codes(system, published=own != name)
    return held if held.include else None


def describe_spec(spec: CodeSpec) -> str:
    """A list in a few words, for labels."""
    if isinstance(spec, CodeTable):
        given = [(system, getattr(spec, system)) for system in LIST_SYSTEMS]
        parts = [f"{TITLES[system]} {describe_spec(entries)}" for system, entries in given if entries]
        return "; ".join([spec.file.name, *parts] if spec.file else parts)
    entries = [spec] if isinstance(spec, str) else spec
    shown = [f"not {entry_name(entry)}" if entry.startswith("!") else entry for entry in entries]
    return ", ".join(shown) if len(shown) <= 8 else f"{', '.join(shown[:6])} and {len(shown) - 6} more"


@dataclass(frozen=True)
class Resolver:
    """Reads lists for one system."""

    system: str
    named: Mapping[str, CodeSpec]
    """The study's own lists, which hide built-in ones of the same name."""
    mixed: bool = False
    """Whether the data hold both ICD-9 and ICD-10, so that a code must come with its system."""
    within: tuple[str, ...] = ()
    written: list[tuple[Span, bool]] = field(default_factory=list)
    """The entries read so far that the user wrote, each with whether its system was named."""

    @property
    def plain(self) -> bool:
        return not all(has_system for _, has_system in self.written)

    def resolve(self, spec: CodeSpec, where: str) -> CodeSet:
        if not isinstance(spec, CodeTable):
            return self._entries(
                [(entry, where, False) for entry in ([spec] if isinstance(spec, str) else spec)], where
            )
        inline = getattr(spec, self.system)
        entries = [(entry, where, True) for entry in inline or []]
        if spec.file:
            for entry, place, system in read_list(spec.file, spec.column, where):
                if (system or spec.system) in (None, self.system):
                    entries.append((entry, place, bool(system or spec.system)))
        if inline is None and not entries:
            title = TITLES[self.system]
            raise UserError(
                f"{where} has no {title} codes, but the data that it is used on are {'partly ' * self.mixed}coded in "
                f"{title}, and those records would be missed. "
                f"Add {self.system} = [...] to the list, or {self.system} = [] if it really has none."
            )
        return self._entries(entries, where)

    def _entries(self, entries: list[tuple[str, str, bool]], where: str) -> CodeSet:
        include: list[Span | CodeSet] = []
        exclude: list[Span | CodeSet] = []
        for entry, place, has_system in entries:
            part = self._entry(entry_name(entry), place, has_system)
            (exclude if entry.strip().startswith("!") else include).append(part)
        if exclude and not include:
            raise UserError(f'{where} has only exceptions. Say what they are taken from, as in ["I25", "!I25.2"].')
        return CodeSet(tuple(include), tuple(exclude))

    def _entry(self, entry: str, where: str, has_system: bool) -> Span | CodeSet:
        inner = replace(self, within=(*self.within, entry))
        if entry in self.named and entry not in self.within:
            return inner.resolve(self.named[entry], f"[codes] {entry}")
        if held := _condition(entry, self.system):
            return held
        if entry in builtin_lists():
            return replace(inner, written=[]).resolve(builtin_lists()[entry], f"{where}: the built-in list {entry}")
        span = parse_span(entry, self.system)
        is_mixed = self.mixed and self.system.startswith("icd")
        if is_mixed and not has_system and (parse_span(entry, "icd9") or parse_span(entry, "icd10")):
            lacking = "icd9" if parse_span(entry, "icd10") else "icd10"
            raise UserError(
                f'{where} gives "{entry}" without its system, but the data hold both ICD-9 and ICD-10 codes, and the '
                f"{TITLES[lacking]} records would be missed. Write {{ icd9 = [...], icd10 = [...] }}; "
                "in a file, add a column named system."
            )
        if span and not (self.system == "procedure" and re.fullmatch("[a-z]{4,}", entry)):
            self.written.append((span, has_system))
            return span
        raise UserError(f"{where}: {self._fault(entry)}")

    def _fault(self, entry: str) -> str:
        if entry in self.within:
            return f'the list "{entry}" includes itself.'
        if re.fullmatch(r"[A-Za-z_]{3}[\w. ]*", entry):
            names = [*self.named, *builtin_lists()]
            advice = did_you_mean(entry, names) or ' Define it under [codes]; a file is given as { file = "list.csv" }.'
            return f'no code list is named "{entry}".{advice}'
        fault = f'"{entry}" is not a well-formed {TITLES[self.system]} code or range.'
        if parse_span(zeroed := entry[:1] + entry[1:].upper().replace("O", "0"), self.system):
            return f'{fault} It has the letter O. Did you mean "{zeroed}"?'
        other = next((system for system in ("icd9", "icd10", "atc") if parse_span(entry, system)), None)
        if other:
            return f"{fault} It looks like {TITLES[other]}, which goes under {other} = [...]."
        return f"{fault} Write each on its own, like {_EXAMPLES[self.system]}."
