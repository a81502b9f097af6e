"""`comorbase codes`: find codes by their titles, and check a list against the data."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from comorbase.codes.catalogue import look_up
from comorbase.codes.categories import outline
from comorbase.codes.lists import Resolver, builtin_lists, describe_spec
from comorbase.codes.patterns import CodeSet
from comorbase.codes.reference import icd9_titles, icd10cm_titles, who_titles
from comorbase.codes.spec import CodeSpec, entry_name
from comorbase.codes.systems import TITLES
from comorbase.errors import UserError
from comorbase.output import check_output, write_result
from comorbase.study.file import STUDY_FILE, load_study
from comorbase.warehouse.connection import connect
from comorbase.warehouse.database import Connection, open_memory

MOST_SHOWN = 60
_KINDS = {"icd9": "diagnosis", "icd10": "diagnosis", "atc": "drug", "procedure": "procedure"}
_RECORDS = """(
    SELECT 'diagnosis' AS kind, system, code, title, person_key, date
    FROM store.diagnoses JOIN store.codes USING (code_key)
    UNION ALL SELECT 'drug', 'atc', coalesce(atc, ''), name, person_key, date FROM store.drugs
    UNION ALL SELECT 'procedure', 'procedure', code, NULL, person_key, date FROM store.procedures)"""
_HELD = f"""{_RECORDS} AS r SEMI JOIN held AS h
    ON r.system = h.system AND r.code = h.code AND r.title IS NOT DISTINCT FROM h.title"""


class Code(NamedTuple):
    system: str
    code: str
    """Empty for a drug that has only a name."""
    title: str | None


@dataclass
class Found:
    in_data: list[Code] = field(default_factory=list)
    others: list[Code] = field(default_factory=list)
    """Of the classifications, with no record in the data."""
    remarks: list[str] = field(default_factory=list)


def explore(terms: Sequence[str], study: Path, kind: str | None, words: bool, output: Path | None) -> None:
    check_output(output)
    entries = [entry for term in terms for entry in re.split(r"[\s,;]+", term) if entry]
    if not entries:
        raise UserError("Give words or codes, as in: comorbase codes heart failure")
    con, named, remarks = _open(study)
    with con:
        has_data = not remarks
        query = f"SELECT DISTINCT system, code, title FROM {_RECORDS} ORDER BY ALL"
        present = [Code(*row) for row in con.execute(query).fetchall()] if has_data else []
        systems = sorted({code.system for code in present}) or ["icd9", "icd10", "atc"]
        systems = [system for system in systems if kind in (None, _KINDS[system])]
        if not systems:
            raise UserError(f"The data have no {kind} codes. Leave out --kind.")
        present = [code for code in present if code.system in systems]
        listed = None if words else _as_list(entries, named, systems, present)
        found = listed or _by_title(entries, named, systems, present)
        _show(con, found, has_data, bool(listed), output)
    for remark in (*remarks, *found.remarks):
        print(remark)


def _open(study: Path) -> tuple[Connection, Mapping[str, CodeSpec], list[str]]:
    """The warehouse and the study's lists. Titles can be searched before there is either."""
    without = "These are the classifications' codes. After `comorbase refresh`, the data's are shown with their counts."
    if study == Path() and not (study / STUDY_FILE).exists():
        return open_memory(), {}, [without]
    if not study.is_dir() and study.suffix.lower() != ".toml":
        return connect(study, functions=False), {}, []
    settings = load_study(study)
    try:
        return connect(study, functions=False), settings.codes, []
    except UserError:
        if settings.warehouse.exists():
            raise
        return open_memory(), settings.codes, [without]


def _classification(systems: Iterable[str]) -> list[Code]:
    codes: list[Code] = []
    for system in (system for system in systems if system.startswith("icd")):
        titles = icd9_titles() if system == "icd9" else icd10cm_titles() | who_titles()
        codes += [Code(system, *pair) for pair in sorted((outline(system).categories | titles).items())]
    return codes


def _uppermost(codes: Sequence[Code], present: Iterable[Code]) -> list[Code]:
    """The codes that stand under none of the others, and above nothing in the data."""
    listed = {code[:2] for code in codes}
    used = {(code.system, code.code[:length]) for code in present for length in range(3, len(code.code) + 1)}
    unused = (code for code in codes if code[:2] not in used)
    return [c for c in unused if not any((c.system, c.code[:length]) in listed for length in range(3, len(c.code)))]


def _by_title(words: Sequence[str], named: Iterable[str], systems: Sequence[str], present: Sequence[Code]) -> Found:
    def has_words(*texts: str | None) -> bool:
        text = " ".join(filter(None, texts)).casefold()
        return all(word.casefold() in text for word in words)

    def category(code: Code) -> str | None:
        return outline(code.system).categories.get(code.code[:3]) if code.system.startswith("icd") else None

    found = Found([code for code in present if has_words(code.title) or has_words(category(code))])
    found.others = _uppermost([code for code in _classification(systems) if has_words(code.title)], present)
    if not found.in_data and not found.others:
        found.remarks.append(f'No title or drug name has "{" ".join(words)}". Try fewer words, or a part of one.')
    if lists := [name for name in dict.fromkeys([*named, *builtin_lists()]) if has_words(name)]:
        found.remarks.append(f"Code lists with these words: {', '.join(lists)}.")
    return found


def _as_list(
    entries: Sequence[str], named: Mapping[str, CodeSpec], systems: Sequence[str], present: Sequence[Code]
) -> Found | None:
    """What the entries hold in each system that can read them; None if they are words."""
    sets: dict[str, dict[str, CodeSet]] = {system: {} for system in systems}
    faults: dict[str, UserError] = {}
    for system in sorted(systems, key=lambda system: not system.startswith("icd")):
        for entry in entries:
            try:
                held = Resolver(system, named).resolve(entry_name(entry), "comorbase codes")
            except UserError as fault:
                faults.setdefault(entry, fault)
                continue
            # Almost any text is a well-formed procedure code.
            if system != "procedure" or any(held.holds(code.code) for code in present if code.system == system):
                sets[system][entry] = held
    unread = [entry for entry in entries if not any(entry in read for read in sets.values())]
    if any(re.fullmatch(r"[^\W_]*[^\W\d_]{3}[^\W_]*", entry) or not entry.isascii() for entry in unread):
        return None
    if unread:
        raise faults.get(unread[0]) or UserError(f'No procedure code starts with "{unread[0]}".')
    found = Found()
    for system, read in sets.items():
        if read:
            _match(found, system, read, [code for code in present if code.system == system])
    for entry in (entry for entry in entries if present):
        if not any(sets[c.system][entry].holds(c.code) for c in present if entry in sets[c.system]):
            found.remarks.append(f"{entry_name(entry)} matches nothing in the data.")
    for lacking, other in (("icd9", "icd10"), ("icd10", "icd9")):
        if present and sets.get(lacking) == {} and sets.get(other):
            found.remarks.append(f"The data also hold {TITLES[lacking]} codes, and this list has none.")
    if any(entry in named or entry in builtin_lists() for entry in entries if entry.isalpha()):
        found.remarks.append("This is a code list. To search the titles for its name, add --words.")
    return found


def _match(found: Found, system: str, entries: Mapping[str, CodeSet], present: Sequence[Code]) -> None:
    parts = (tuple(held for entry, held in entries.items() if entry.startswith("!") == out) for out in (False, True))
    held = CodeSet(*parts)
    found.in_data += [code for code in present if code.code and held.holds(code.code)]
    if system.startswith("icd"):
        known = [code for code in _classification([system]) if held.holds(code.code)]
        excepted = {span.low[:n] for part in held.exclude for span in CodeSet((part,)).spans() for n in range(3, 8)}
        found.others += _uppermost([code for code in known if code.code not in excepted], present)
        if short := held.undecided(code.code for code in present):
            titled = describe_spec([f"{code} ({look_up(system, code, {})[1]})" for code in short])
            found.remarks.append(f"The data have {titled} with fewer characters than the list. These do not count.")
    elif system == "atc" and any(not code.code for code in present):
        found.remarks.append("Some drugs have a name and no ATC code. Search for the name, and use drug_name.")


def _show(con: Connection, found: Found, has_data: bool, with_years: bool, output: Path | None) -> None:
    for name, codes in {"held": found.in_data, "others": found.others}.items():
        columns = {key: pa.array([getattr(code, key) for code in codes], pa.string()) for key in Code._fields}
        con.register(name, pa.table(columns))
    query = "FROM others"
    if has_data:
        dated = con.execute("SELECT calendar = 'shared' FROM store.source").fetchall() == [(True,)]
        years = ", min(year(date)) AS first_year, max(year(date)) AS last_year" * dated
        query = f"""
            SELECT system, code, mode(title ORDER BY title) AS title, count(DISTINCT person_key) AS persons,
                count(*) AS records{years}
            FROM {_HELD} GROUP BY system, code, CASE WHEN code = '' THEN title END
            UNION ALL BY NAME SELECT *, 0 AS persons, 0 AS records FROM others"""
        query = f"FROM ({query}) ORDER BY {'persons = 0' if with_years else 'persons DESC'}, system, code, title"
    if output:
        write_result(con, query, output)
    if (shown := _table(con, query)) > MOST_SHOWN:
        print(f"{shown - MOST_SHOWN:,} more codes. {f'All are in {output}.' if output else '--output writes all.'}")
    if with_years and found.in_data:
        print()
        _table(con, _by_year(dated), most=None)


def _by_year(dated: bool) -> str:
    """A person is new in the year of their first record."""
    if not dated:
        counts = "count(DISTINCT person_key) AS persons, count(*) AS records"
        return f"SELECT kind, {counts} FROM {_HELD} GROUP BY kind ORDER BY kind"
    return f"""
        SELECT kind, coalesce(y::VARCHAR, 'all') AS year, count(DISTINCT person_key) AS persons,
            count(DISTINCT person_key) FILTER (y = since) AS new_persons, count(*) AS records
        FROM (SELECT *, year(date) AS y, min(year(date)) OVER (PARTITION BY kind, person_key) AS since FROM {_HELD})
        GROUP BY kind, ROLLUP (y) ORDER BY kind, year"""


def _table(con: Connection, query: str, most: int | None = MOST_SHOWN) -> int:
    """Print the first rows in columns, and give the number of all."""
    result = con.execute(query)
    names, rows = [column[0] for column in result.description], result.fetchall()

    def text(name: str, value: Any) -> str:
        if isinstance(value, int):
            return str(value) if name.endswith("year") else f"{value:,}"
        plain = "".join(filter(str.isprintable, value or ""))
        return plain if len(plain) <= 70 else f"{plain[:67]}..."

    lines = [names, *([text(*cell) for cell in zip(names, row, strict=True)] for row in rows[:most])]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [str.ljust if name in ("kind", "year", *Code._fields) else str.rjust for name in names]
    for line in lines if rows else []:
        print("  ".join(side(cell, width) for side, cell, width in zip(sides, line, widths, strict=True)).rstrip())
    return len(rows)
