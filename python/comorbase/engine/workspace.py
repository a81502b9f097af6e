"""The private folder beside a warehouse, in which a refresh builds and keeps its state."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from comorbase.errors import AlreadyRunning, UserError

KILLED = (
    "It began then and never finished: it was killed, perhaps for want of memory, or the machine stopped. The "
    "warehouse is unchanged, and the next refresh resumes from the steps that finished."
)


class Workspace:
    def __init__(self, warehouse: Path) -> None:
        self.warehouse = warehouse.resolve()
        self.folder = self.warehouse.with_name(f".{self.warehouse.name}.work")
        self.log = self.warehouse.with_name(f"{self.warehouse.name}.wal")
        self.hashes = self.folder / "file_hashes.json"
        self.spill = self.folder / "spill"
        self.checkpoints = self.folder / "checkpoints"
        self._checked = self.folder / "checked.txt"
        self._conditions = self.folder / "conditions.json"
        self._failure = self.folder / "last_failure.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only refresh of this warehouse. The system frees the lock if the process dies."""
        from filelock import FileLock, Timeout

        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            lock = FileLock(self.folder / "lock", mode=0o600)
            lock.acquire(timeout=0.3)  # `status` may be looking at it
        except Timeout:
            raise AlreadyRunning(f"Another refresh of {self.warehouse} is running. Wait for it to finish.") from None
        except (PermissionError, FileExistsError, NotADirectoryError) as error:
            raise UserError(
                f"{self.folder} cannot be written: {error.strerror}. Refresh as the user who owns it, or set "
                "`warehouse` to a folder that you may write in."
            ) from None
        try:
            self.empty_spill()
            yield
        finally:
            shutil.rmtree(self.spill, ignore_errors=True)
            lock.release()

    def empty_spill(self) -> None:
        shutil.rmtree(self.spill, ignore_errors=True)
        self.spill.mkdir(exist_ok=True)

    def builds(self) -> list[Path]:
        """The files that unfinished refreshes left, newest first."""
        return sorted(self.folder.glob("build_*.duckdb"), reverse=True)

    def new_build(self) -> Path:
        numbers = [int(path.stem.removeprefix("build_")) for path in self.builds()]
        path = self.folder / f"build_{max(numbers, default=0) + 1:06}.duckdb"
        self.discard(path)
        return path

    def discard(self, build: Path) -> None:
        for path in self.folder.glob(f"{build.name}*"):
            path.unlink()

    def resume_under(self, conditions: object) -> None:
        """Drop what unfinished refreshes computed under other conditions. This refresh would pass it off as its own."""
        text = json.dumps(conditions)
        if not self._conditions.exists() or self._conditions.read_text(encoding="utf-8") != text:
            self._drop_unfinished()
            self._conditions.write_text(text, encoding="utf-8")

    def _drop_unfinished(self) -> None:
        for path in self.folder.glob("build_*"):
            path.unlink()
        shutil.rmtree(self.checkpoints, ignore_errors=True)

    def clean(self) -> None:
        """Remove everything that only an unfinished refresh needs."""
        self._drop_unfinished()
        for path in (self._conditions, self._failure):
            path.unlink(missing_ok=True)

    def stamp(self) -> str:
        """What any write to the warehouse changes; empty if there is no warehouse."""
        stat = self.warehouse.stat() if self.warehouse.exists() else None
        return f"{stat.st_size} {stat.st_mtime_ns}" if stat else ""

    def record_checked(self) -> None:
        self._checked.write_text(self.stamp(), encoding="utf-8")

    def written_since_checked(self) -> bool:
        """Whether anyone may have edited the warehouse since a refresh made it or found its tables whole."""
        try:
            return self.log.exists() or self._checked.read_text(encoding="utf-8") != self.stamp()
        except OSError:
            return True

    def record_failure(self, message: str) -> None:
        with suppress(OSError):
            failure = {"time": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}", "message": message}
            self._failure.write_text(json.dumps(failure), encoding="utf-8")

    def record_start(self) -> None:
        """A killed process can record nothing, so the record comes first."""
        self.record_failure(KILLED)

    def _is_running(self) -> bool:
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.folder / "lock", mode=0o600, timeout=0):
                return False
        except Timeout:
            return True

    def last_failure(self) -> dict[str, str] | None:
        try:
            failure = dict(json.loads(self._failure.read_text(encoding="utf-8")))
            return None if failure["message"] == KILLED and self._is_running() else failure
        except (OSError, ValueError):
            return None
