"""What a step's result depends on: its code, settings, files and inputs."""

import dataclasses
import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel

from comorbase.assets import PACKAGE, SQL
from comorbase.engine.steps import Step
from comorbase.errors import UserError
from comorbase.modeling.catalog import Relation, catalog

BUILT_IN = "comorbase:"
"""Stands for the folder of a file that comes with comorbase."""


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """The order of settings counts: that of a study's outcomes, say, is their order in the results."""

    code: str
    settings: Any
    files: dict[str, str]
    inputs: dict[str, str]

    @property
    def key(self) -> str:
        return digest(self.code, json.dumps(self.settings), json.dumps([self.files, self.inputs], sort_keys=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fingerprint) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def own_changes(self, old: "Fingerprint") -> list[str]:
        """How the step itself differs from what it was, in words."""
        changes = ["its definition changed"] if self.code != old.code else []
        if json.dumps(self.settings) != json.dumps(old.settings):
            keys = changed_keys(self.settings, old.settings)
            changes.append(f"settings changed: {_some(keys)}" if any(keys) else "settings changed")
        if self.files != old.files:
            changes.append(f"files changed: {_some(_changed(self.files, old.files))}")
        return changes


def flat(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from flat(inner, f"{key}.{name}" if key else name)
    else:
        yield key, value


def changed_keys(new: Any, old: Any) -> list[str]:
    """The dotted keys in which two sets of settings differ."""
    return _changed(dict(flat(new)), dict(flat(old)))


def _changed(new: Mapping[str, Any], old: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in new.keys() | old.keys() if new.get(key) != old.get(key))


def _some(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update((part.encode() if isinstance(part, str) else part) + b"\0")
    return total.hexdigest()[:24]


def relative(path: Path, folder: Path) -> str:
    """A path as the study gives it, so that moving the study's folder changes nothing."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def plain(value: Any, folder: Path) -> Any:
    """Settings as they would come back from JSON."""
    if isinstance(value, BaseModel):
        value = dict(iter(value))
    elif isinstance(value, SimpleNamespace):
        value = vars(value)
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(inner, folder) for key, inner in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [plain(inner, folder) for inner in value]
    if isinstance(value, Path):
        return relative(value, folder)
    finite = isinstance(value, float) and abs(value) < float("inf")
    return value if value is None or finite or isinstance(value, str | int) else str(value)


def _stamp(stat: os.stat_result) -> list[int]:
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]


def sha256_of(path: Path) -> str:
    """Read in large blocks, since a thread waits for the interpreter after each one."""
    found, block = hashlib.sha256(), memoryview(bytearray(min(path.stat().st_size + 1, 1 << 25)))
    with path.open("rb", buffering=0) as file:
        while length := file.readinto(block):
            found.update(block[:length])
    return found.hexdigest()


class FileHashes:
    """SHA-256 of files. A file is read again only when its size or times have changed."""

    def __init__(self, store: Path) -> None:
        self.store = store
        self.used: dict[str, list[Any]] = {}
        try:
            self.known: dict[str, list[Any]] = json.loads(store.read_text(encoding="utf-8"))
        except (OSError, ValueError):
            self.known = {}

    def unread_bytes(self, path: Path) -> int:
        """How much of() would have to read."""
        try:
            stamp = _stamp(path.stat())
        except OSError:
            return 0
        return 0 if self.known.get(str(path), [])[:3] == stamp else stamp[0]

    def of(self, path: Path) -> str:
        try:
            stat = path.stat()
            stamp = _stamp(stat)
            entry = self.known.get(str(path))
            if entry is None or entry[:3] != stamp:
                # A second write within the clock's tick would leave the same stamp. Some disks tick every 2 s.
                tick = 2 * 10**9 if stat.st_mtime_ns % 10**9 == 0 else 2 * 10**7
                if 0 <= (age := time.time_ns() - stat.st_mtime_ns) < tick:
                    time.sleep((tick - age) / 1e9)
                entry = [*stamp, sha256_of(path)]
        except (FileNotFoundError, IsADirectoryError):
            return "missing"
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
        self.known[str(path)] = self.used[str(path)] = entry
        return str(entry[3])

    def save(self) -> None:
        self.store.write_text(json.dumps(self.used), encoding="utf-8")


def _shape(relation: Relation) -> str:
    return repr((relation.name, relation.kind, relation.sql, [column[:2] for column in relation.columns]))


def _code(step: Step) -> str:
    relations = [step.relation] if step.relation else [catalog()[name] for name in step.writes if name in catalog()]
    return digest(step.run.partition(":")[2], step.code, *map(_shape, relations))


def fingerprint(step: Step, inputs: dict[str, str], folder: Path, hashes: FileHashes) -> Fingerprint:
    files = {
        BUILT_IN + path.name if is_built_in(path) else relative(path, folder): hashes.of(path) for path in step.files
    }
    return Fingerprint(_code(step), plain(step.settings, folder), files, inputs)


def is_built_in(path: Path) -> bool:
    return path.is_relative_to(PACKAGE) or path.is_relative_to(SQL)
