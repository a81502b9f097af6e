"""Find the files of each table. Nothing is opened, so that a refresh with nothing to do stays quick."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath

from comorbase.errors import SourceChanged, UserError, did_you_mean
from comorbase.ingest.names import FILES
from comorbase.readers import paths
from comorbase.study import Study
from comorbase.study.presets import Input, load_preset
from comorbase.study.source import TableSource
from comorbase.study.tables import TABLES

Deliveries = list[list[Path]]
_COMMENT = re.compile(r"""('(?:[^']|'')*'|"(?:[^"]|"")*")|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_PLAIN_READ = re.compile(r"\bread_(?:csv_auto|csv|parquet|xlsx)\s*\(\s*('(?:[^']|'')*')\s*\)", re.IGNORECASE)
_STRING = re.compile(r"""'((?:[^']|'')*)'|"((?:[^"]|"")*)\"""")


@dataclass
class Origin:
    """Where one layout of a table comes from: its own files, or a query and the files that the query may name."""

    section: TableSource
    deliveries: Deliveries = field(default_factory=list)
    query: str = ""
    inputs: dict[str, Deliveries] = field(default_factory=dict)
    from_preset: bool = False
    catalog_table: str = ""

    @property
    def files(self) -> list[Path]:
        return [file for groups in (self.deliveries, *self.inputs.values()) for group in groups for file in group]


def _reads_alike(one: Origin, other: Origin) -> bool:
    """Layouts may share a file if they take different columns from it, as for days of emigration and of return."""
    mapped = [(each.query, each.catalog_table, each.section.columns) for each in (one, other)]
    return mapped[0] == mapped[1] and not set(one.files).isdisjoint(other.files)


class Locator:
    def __init__(self, study: Study) -> None:
        self.study, self.source = study, study.source
        self.preset = load_preset(self.source.preset) if self.source.preset else None
        self.folder = self.source.path if self.source.path.is_dir() else self.source.path.parent
        self.ambiguous: dict[str, list[Path]] = {}

    def origins(self) -> dict[str, list[Origin]]:
        """The tables that the source has."""
        if self.folder != self.source.path and not paths.files_of(self.source.path):
            raise self._missing(f"[source] path is {self.source.path}, but there is no such folder or file.")
        found: dict[str, list[Origin]] = {}
        for table in TABLES:
            for section in self.source.layouts(table):
                if origin := self._origin(table, section):
                    if any(_reads_alike(origin, earlier) for earlier in found.get(table, [])):
                        raise UserError(
                            f"{self.study.path.name}: two [[source.{table}]] read the same columns of the same "
                            "files, so rows would count twice. Give each its own path."
                        )
                    found.setdefault(table, []).append(origin)
        if "diagnoses" not in found:
            raise self._missing(
                f"{self.folder} has no diagnoses file. {self.listing()}\nName the file with path in "
                "[source.diagnoses], or let `comorbase init` write the study file."
            )
        return found

    def unread(self, origins: Mapping[str, Sequence[Origin]]) -> list[Path]:
        """The data files of the source folder that the study neither reads nor ignores."""
        source = self.source
        if self.folder != source.path:
            return []
        read = {file for layouts in origins.values() for origin in layouts for file in origin.files}
        for given in filter(None, [source.opt_out, source.titles, source.crosswalk]):
            read.update(paths.files_of(given))
        unneeded = self.preset.unneeded if self.preset else []
        unread = [path for path in self._everything if path not in read and path.is_file()]
        names = ((path, (paths.table_name(path) or "", path.parent.name.lower())) for path in sorted(unread))
        return [path for path, own in names if not any(fnmatch(name, known) for name in own for known in unneeded)]

    def overlooked(self, origins: Mapping[str, Sequence[Origin]]) -> list[tuple[str, str]]:
        """Tables that the source lacks, each with an unread file whose name suggests that it is that table."""
        unread = [] if self.preset else [path.name for path in self.unread(origins) if path.parent == self.folder]
        absent = [table for table in FILES if table not in origins and not self.source.table(table).ignore]
        firsts = {table: [name for name in unread if re.match(FILES[table], name.lower())][:1] for table in absent}
        return [(table, name) for table, names in firsts.items() for name in names]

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
        return [path for path in paths.walk(self.folder) if not self._ignored(path)]

    def _ignored(self, file: Path) -> bool:
        if not self.source.ignore:
            return False
        name = PurePosixPath(self.name(file))
        patterns = [pattern for pattern in self.source.ignore if pattern.strip("./")]
        return any(str(part) == own or part.match(own) for own in patterns for part in (name, *name.parents))

    def _deliveries(self, path: Path) -> Deliveries:
        groups = ([file for file in group if not self._ignored(file)] for group in paths.deliveries(path))
        return list(filter(None, groups))

    def _missing(self, message: str) -> UserError:
        return (SourceChanged if self.study.warehouse.exists() else UserError)(f"{self.study.path.name}: {message}")

    def _origin(self, table: str, section: TableSource) -> Origin | None:
        if section.ignore:
            return None
        if section.catalog_table:
            return Origin(section, catalog_table=section.catalog_table)
        own = self._given(section.path, f"[source.{table}] path") if section.path else []
        if section.query:
            return self._query(section, section.query, {table: own} if own else {})
        if own:
            return Origin(section, own)
        if self.preset and table in self.preset.queries:
            return self._query(section, self.preset.queries[table], {}, from_preset=True)
        declared = bool(getattr(self.source, table))
        if self.folder != self.source.path:
            return Origin(section, paths.deliveries(self.source.path)) if declared or table == "diagnoses" else None
        named = [entry for entry in self.folder.iterdir() if (paths.table_name(entry) or entry.name.lower()) == table]
        if len(named) > 1:
            names = " and ".join(sorted(entry.name for entry in named))
            raise UserError(f"{self.folder} has both {names}. Choose one with path in [source.{table}].")
        if named and (own := self._deliveries(named[0])):
            return Origin(section, own)
        if declared:
            raise self._missing(f"[source.{table}] needs a path: {self.folder} has no {table} file. {self.listing()}")
        return None

    def _find(self, pattern: str) -> Deliveries:
        try:
            return next(filter(None, (self._deliveries(base / Path(pattern).expanduser()) for base in self._bases)), [])
        except (OSError, RuntimeError, ValueError):  # a query's text need not be a possible path
            return []

    def _given(self, pattern: str, key: str) -> Deliveries:
        if found := self._find(pattern):
            return found
        advice = did_you_mean(pattern, map(self.name, self._everything)) or f" {self.listing()}"
        raise self._missing(f'{key} is "{pattern}", but {self.folder} has no such file.{advice}')

    def _query(self, section: TableSource, query: str, own: dict[str, Deliveries], from_preset: bool = False) -> Origin:
        """Any word or quoted path in the query may be a file. Which of them are is settled when it runs."""
        query = _PLAIN_READ.sub(r"\1", _COMMENT.sub(lambda found: found[1] or " ", query)).strip().rstrip(";")
        texts = {single or double for single, double in _STRING.findall(query)}
        inputs = {text: self._find(text) for text in texts if paths.table_name(Path(text))}
        for word in {*re.findall(r"\w+", query.lower()), *map(str.lower, texts)}:
            inputs[word] = inputs.get(word) or own.get(word) or self._named(word)
        return Origin(section, [], query, {name: inputs[name] for name in sorted(inputs) if inputs[name]}, from_preset)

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
                    return self._deliveries(matches[0])
                return [paths.files_of(match) for match in matches]
            if self.input(name).files and (found := self._deliveries(self.folder / pattern)):
                return found
        return []
