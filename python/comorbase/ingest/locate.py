"""Find the files of each table. Nothing is opened, so that a refresh with nothing to do stays quick."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from comorbase.errors import SourceChanged, UserError, did_you_mean
from comorbase.ingest.names import FILES
from comorbase.readers import paths
from comorbase.study import Study
from comorbase.study.presets import Input, load_preset
from comorbase.study.tables import TABLES

Deliveries = list[list[Path]]
_COMMENT = re.compile(r"""('(?:[^']|'')*'|"(?:[^"]|"")*")|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_PLAIN_READ = re.compile(r"\bread_(?:csv_auto|csv|parquet|xlsx)\s*\(\s*('(?:[^']|'')*')\s*\)", re.IGNORECASE)
_STRING = re.compile(r"""'((?:[^']|'')*)'|"((?:[^"]|"")*)\"""")


@dataclass
class Origin:
    """Where a table comes from: its own files, or a query and the files that the query may name."""

    deliveries: Deliveries = field(default_factory=list)
    query: str = ""
    inputs: dict[str, Deliveries] = field(default_factory=dict)
    from_preset: bool = False
    catalog_table: str = ""

    @property
    def files(self) -> list[Path]:
        return [file for groups in (self.deliveries, *self.inputs.values()) for group in groups for file in group]


class Locator:
    def __init__(self, study: Study) -> None:
        self.study, self.source = study, study.source
        self.preset = load_preset(self.source.preset) if self.source.preset else None
        self.folder = self.source.path if self.source.path.is_dir() else self.source.path.parent
        self.ambiguous: dict[str, list[Path]] = {}

    def origins(self) -> dict[str, Origin]:
        """The tables that the source has."""
        if self.folder != self.source.path and not paths.files_of(self.source.path):
            raise self._missing(f"[source] path is {self.source.path}, but there is no such folder or file.")
        found = {table: origin for table in TABLES if (origin := self._origin(table))}
        if "diagnoses" not in found:
            raise self._missing(
                f"{self.folder} has no diagnoses file. {self.listing()}\nName the file with path in "
                "[source.diagnoses], or let `comorbase init` write the study file."
            )
        return found

    def overlooked(self, origins: dict[str, Origin]) -> list[tuple[str, str]]:
        """Tables that the source lacks, each with an unread file whose name suggests that it is that table."""
        if self.preset or self.folder != self.source.path:
            return []
        read = {file for origin in origins.values() for file in origin.files}
        unread = sorted(
            path.name for path in self._everything if path.parent == self.folder and path.is_file() and path not in read
        )
        absent = [table for table in FILES if table not in origins and not self.source.table(table).ignore]
        return [(table, name) for table in absent for name in unread if re.match(FILES[table], name.lower())]

    def name(self, file: Path) -> str:
        """What the warehouse and messages call a file. It tells nothing about the machine."""
        return next(
            (file.relative_to(base).as_posix() for base in self._bases if file.is_relative_to(base)),
            f"{file.parent.name}/{file.name}",
        )

    def encoding(self, file: Path, tables_own: str | None = None) -> str | None:
        of_text = tables_own or self.source.encoding
        return paths.encoding_of(self.name(file), self.source.encodings, of_text) or tables_own

    def input(self, name: str) -> Input:
        return (self.preset.inputs.get(name) if self.preset else None) or Input()

    def listing(self) -> str:
        names = sorted(self.name(path) for path in self._everything if path.is_file())
        return f"Its files: {', '.join(names[:20])}{', ...' * (len(names) > 20)}." if names else "It has no data files."

    @property
    def _bases(self) -> tuple[Path, Path]:
        return self.folder, self.study.folder

    @cached_property
    def _everything(self) -> list[Path]:
        return list(paths.walk(self.folder))

    def _missing(self, message: str) -> UserError:
        return (SourceChanged if self.study.warehouse.exists() else UserError)(f"{self.study.path.name}: {message}")

    def _origin(self, table: str) -> Origin | None:
        section = self.source.table(table)
        if section.ignore:
            return None
        if section.catalog_table:
            return Origin(catalog_table=section.catalog_table)
        own = self._given(section.path, f"[source.{table}] path") if section.path else []
        if section.query:
            return self._query(section.query, {table: own} if own else {})
        if own:
            return Origin(own)
        if self.preset and table in self.preset.queries:
            return self._query(self.preset.queries[table], {}, from_preset=True)
        declared = getattr(self.source, table) is not None
        if self.folder != self.source.path:
            return Origin(paths.deliveries(self.source.path)) if declared or table == "diagnoses" else None
        named = [entry for entry in self.folder.iterdir() if (paths.table_name(entry) or entry.name.lower()) == table]
        if len(named) > 1:
            names = " and ".join(sorted(entry.name for entry in named))
            raise UserError(f"{self.folder} has both {names}. Choose one with path in [source.{table}].")
        if named and (own := paths.deliveries(named[0])):
            return Origin(own)
        if declared:
            raise self._missing(f"[source.{table}] needs a path: {self.folder} has no {table} file. {self.listing()}")
        return None

    def _find(self, pattern: str) -> Deliveries:
        try:
            return next(filter(None, (paths.deliveries(base / Path(pattern).expanduser()) for base in self._bases)), [])
        except (OSError, RuntimeError, ValueError):  # a query's text need not be a possible path
            return []

    def _given(self, pattern: str, key: str) -> Deliveries:
        if found := self._find(pattern):
            return found
        advice = did_you_mean(pattern, map(self.name, self._everything)) or f" {self.listing()}"
        raise self._missing(f'{key} is "{pattern}", but {self.folder} has no such file.{advice}')

    def _query(self, query: str, own: dict[str, Deliveries], from_preset: bool = False) -> Origin:
        """Any word or quoted path in the query may be a file. Which of them are is settled when it runs."""
        query = _PLAIN_READ.sub(r"\1", _COMMENT.sub(lambda found: found[1] or " ", query)).strip().rstrip(";")
        texts = {single or double for single, double in _STRING.findall(query)}
        inputs = {text: self._find(text) for text in texts if paths.table_name(Path(text))}
        for word in {*re.findall(r"\w+", query.lower()), *map(str.lower, texts)}:
            inputs[word] = inputs.get(word) or own.get(word) or self._named(word)
        return Origin([], query, {name: inputs[name] for name in sorted(inputs) if inputs[name]}, from_preset)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """The files and folders of each name that are nearest to the top. A file goes before a folder."""
        ranked: dict[str, dict[tuple[int, bool], list[Path]]] = {}
        for path in self._everything:
            name = paths.table_name(path) or path.name.lower()
            ranked.setdefault(name, {}).setdefault((len(path.parts), path.is_dir()), []).append(path)
        return {name: sorted(ranks[min(ranks)], key=paths.natural) for name, ranks in ranked.items()}

    def _named(self, name: str) -> Deliveries:
        for key, pattern in self.source.files.items():
            if key.lower() == name:
                return self._given(pattern, f"[source.files] {key}")
        for pattern in self.input(name).files or [name]:
            if matches := self._by_name.get(pattern.lower()):
                if len({path.parent for path in matches}) < len(matches):
                    self.ambiguous[name] = matches
                if len(matches) == 1:
                    return paths.deliveries(matches[0])
                return [paths.files_of(match) for match in matches]
            if self.input(name).files and (found := paths.deliveries(self.folder / pattern)):
                return found
        return []
