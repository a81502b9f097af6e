"""The study file of the synthetic registry."""

from collections.abc import Sequence
from pathlib import Path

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

# Each section has the settings that both forms share, and those that only the quick form has.
_SECTIONS = {
    "cohorts": (
        """
# What happens after a first diagnosis of heart failure?
[cohorts.heart_failure]
entry = { diagnosis = "heart_failure", occurrence = "first" }
index_start = 2005-01-01
min_age = 18
prior_coverage_days = 1826
merge_transfers = ["inpatient", "emergency"]
discharged_alive = true
strata = ["sex"]
covariates.atrial_fibrillation = { diagnosis = "I48" }
outcomes.death = true
outcomes.stroke = ["I63"]
outcomes.readmission = { readmission = ["inpatient", "emergency"], max_days = 30 }

# New users of metformin who have no kidney disease yet.
[cohorts.metformin]
entry = { drug = "A10BA02", occurrence = "first" }
index_start = 2005-01-01
prior_coverage_days = 730
exclude = [
    { diagnosis = "nephropathy", label = "No kidney disease" },
    { diagnosis = "E28.2", label = "No polycystic ovary syndrome" },
]
covariates.obesity = { diagnosis = "E66" }
outcomes.nephropathy = { diagnosis = "nephropathy" }
outcomes.infarction_or_stroke = { diagnosis = ["I21", "I63"], first_ever = true }
""",
        "",
    ),
    "phenotypes": (
        """
# Which diseases go together? Obesity (E66) is planted in three phenotypes.
[phenotypes]
washout_start = 1997-01-01
feature_start = 2003-01-01
target_start = 2006-01-01
target_end = 2009-01-01
index_codes = ["E66"]
synergy_min_persons = 20  # the paper's 50 is for a cohort 80 times as large
""",
        """\
trials = 6
stability_seeds = 3
stability_resamples = 3
""",
    ),
    "subgroups": (
        """
# Which kinds of patient hide behind one diagnosis? Asthma and atrial fibrillation have four planted classes each.
[subgroups]
index_codes = ["J45", "I48"]
index_start = 2005-01-01
index_end = 2016-01-01
""",
        """\
resamples = 20
training_steps = 1000
shuffles = 5
""",
    ),
    "risk": (
        """
# Who is heading for a complication of type 2 diabetes?
[risk]
start = 2014-01-01
fairness = ["sex", "education"]
""",
        """\
trials = 4
restarts = 2
resamples = 200
""",
    ),
}
_QUICK = "# For speed. Delete the rest of this section to get the defaults.\n"


def write_study(folder: str | Path, quick: bool = True, *, sections: Sequence[str] = tuple(_SECTIONS)) -> Path:
    """Write folder/study.toml for the registry in folder/data, and return its path.

    `quick` shortens the searches and the resampling. `sections` chooses among cohorts, phenotypes, subgroups and risk.
    """
    text = _TOP
    for section in sections:
        shared, shortcuts = _SECTIONS[section]
        text += shared + (_QUICK + shortcuts if quick and shortcuts else "")
    path = Path(folder) / "study.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
