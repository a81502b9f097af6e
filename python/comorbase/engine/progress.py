"""Tell the user on stderr how a refresh is going: a bar on a terminal, and a plain log elsewhere."""

import sys
import time
from typing import Any

LOG_EVERY = 30.0


class Progress:
    """The plain log."""

    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.step = ""
        self._logged = 0.0

    def say(self, message: str) -> None:
        if not self.quiet:
            print(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {message}", file=sys.stderr, flush=True)

    def begin(self, step: str, number: int, total: int) -> None:
        self.step, self._logged = step, time.monotonic()

    def advance(self, done: int, total: int, label: str) -> None:
        if time.monotonic() - self._logged > LOG_EVERY:
            self._logged = time.monotonic()
            self.say(f"{self.step}: {done} of {total} {label}".rstrip())

    def close(self) -> None:
        pass


class Bars(Progress):
    def __init__(self) -> None:
        from rich import console, progress

        super().__init__()
        self._bars: Any = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._steps = self._bars.add_task("")
        self._within = self._bars.add_task("", visible=False)

    def say(self, message: str) -> None:
        self._bars.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def begin(self, step: str, number: int, total: int) -> None:
        self._bars.start()
        self._bars.update(self._steps, description=f"{step:<40}", completed=number, total=total)
        self._bars.update(self._within, visible=False)

    def advance(self, done: int, total: int, label: str) -> None:
        self._bars.update(self._within, description=f"  {label}", completed=done, total=total, visible=True)

    def close(self) -> None:
        self._bars.stop()


def open_progress(quiet: bool) -> Progress:
    return Bars() if not quiet and sys.stderr.isatty() else Progress(quiet)
