"""Time comorbase and its peers side by side, in one run."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import psutil


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float | None = None
    """Peak resident memory of a command with its child processes."""
    result: Any = None
    """What the function returned, or what the command wrote to stdout."""


@dataclass
class Bench:
    large: bool
    """False for a quick run, true for the sizes of the papers and of a nation."""
    folder: Path
    """For generated inputs. Subjects share it, and it may be left from an earlier run."""
    rows: list[dict[str, Any]] = field(default_factory=list)

    def call(self, function: Callable[[], Any], repeat: int = 1) -> Timing:
        """The best of so many calls."""
        timings = []
        for _ in range(repeat):
            started = time.perf_counter()
            result = function()
            timings.append(Timing(time.perf_counter() - started, result=result))
        return min(timings, key=lambda timing: timing.seconds)

    def process(self, line: Sequence[object], repeat: int = 1, env: Mapping[str, str] | None = None) -> Timing:
        """The best of so many runs of a whole process."""
        return min((_run([str(part) for part in line], env) for _ in range(repeat)), key=lambda t: t.seconds)

    def command(self, *arguments: object, repeat: int = 1) -> Timing:
        """A comorbase command."""
        return self.process([sys.executable, "-m", "comorbase", *arguments], repeat)

    def report(
        self,
        feature: str,
        size: str,
        ours: Timing,
        *,
        via: str = "Python",
        peer: str = "",
        theirs: Timing | None = None,
    ) -> None:
        """Record one comparison. via is command, Python, SQL or page."""
        row = {"feature": feature, "via": via, "size": size, "seconds": ours.seconds, "megabytes": ours.megabytes}
        line = f"{feature} ({via}; {size}): {_shown(ours)}"
        if theirs:
            row |= {"peer": peer, "peer_seconds": theirs.seconds, "peer_megabytes": theirs.megabytes}
            line += f"; {peer} {_shown(theirs)}; {theirs.seconds / ours.seconds:,.1f}x"
        self.rows.append(row)
        print(line, flush=True)

    def note(self, text: str) -> None:
        """Record a figure that is not a time, or why a peer was left out."""
        self.rows.append({"note": text})
        print(text, flush=True)


def _shown(timing: Timing) -> str:
    seconds = f"{timing.seconds:.3g} s" if timing.seconds < 100 else f"{timing.seconds:.0f} s"
    return seconds + (f", {timing.megabytes:,.0f} MB" if timing.megabytes else "")


def _run(line: list[str], env: Mapping[str, str] | None) -> Timing:
    peak, finished = 0, threading.Event()

    def watch(process: psutil.Process) -> None:
        nonlocal peak
        family = [process]
        for tick in count():
            with suppress(psutil.Error):
                if tick % 20 == 19:  # finding children is costly enough to slow what is being timed
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            if finished.wait(0.05):
                return

    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        child = subprocess.Popen(line, stdout=out, stderr=err, env={**os.environ, **(env or {})})
        threading.Thread(target=watch, args=[psutil.Process(child.pid)], daemon=True).start()
        code = child.wait()
        seconds = time.perf_counter() - started
        finished.set()
        out.seek(0)
        err.seek(0)
        if code:
            raise RuntimeError(f"{' '.join(line)} failed:\n{err.read().decode()}")
        return Timing(seconds, peak / 1e6, out.read().decode())
