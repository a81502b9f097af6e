"""The study file of the synthetic registry."""

from collections.abc import Sequence
from pathlib import Path

from comorbase import analyses

_TOP = """\
# A study of a synthetic registry. No person in data/ is real, and truth/ says what was planted.
# Edit this file and run `comorbase refresh`: only what you changed is computed again.
seed = 1

[source]
path = "data"
system = "icd10"
data_start = 1997-01-01
data_end = 2020-12-31

[export]
title = "Report on a synthetic registry"
"""
_QUICK = "# For speed. Delete the rest of this section to get the defaults.\n"


def write_study(folder: str | Path, quick: bool = True, *, sections: Sequence[str] | None = None) -> Path:
    """Write folder/study.toml for the registry in folder/data, and return its path.

    `quick` shortens the searches and the resampling. `sections` chooses among the analyses; the default is all.
    """
    starters = {analysis.section: starter for analysis, starter in analyses.parts("starter")}
    text = _TOP
    for section in starters if sections is None else sections:
        shortcuts = getattr(starters[section], "QUICK", "")
        text += getattr(starters[section], "DEMO", "") + (_QUICK + shortcuts if quick and shortcuts else "")
    path = Path(folder) / "study.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
