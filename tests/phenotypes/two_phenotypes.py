"""A synthetic registry in which obesity has two planted phenotypes, beside diagnoses that depend on nothing."""

import numpy as np
import pandas as pd

STUDY = """
[source]
path = "data"
data_start = 1997-01-01
data_end = 2014-12-31
check_gaps = false

[phenotypes]
washout_start = 1997-01-01
feature_start = 2003-01-01
target_start = 2006-01-01
target_end = 2009-01-01
max_order = 2
model_order = 2
trials = 1
alpha_range = [1.0, 1.0]
min_idp_range = [0.001, 0.001]
stability_seeds = 0
stability_resamples = 0
"""
TARGET_START, TARGET_END, DATA_END = (pd.Timestamp(day) for day in ("2006-01-01", "2009-01-01", "2014-12-31"))

# Diagnoses of the feature period, and diagnoses that follow.
FAMILIES = {
    "metabolic": (["I10", "E78", "K76", "E79", "E11"], ["I50", "I42", "I21", "I25", "N18", "I63"]),
    "joints": (["M54", "M19", "I83", "M47", "M17"], ["M48", "T84", "M16", "M75", "M81", "M51"]),
    "mood": (["F32", "F41", "F50", "F51", "F33"], ["F13", "F10", "F43", "F45", "F60", "G47"]),
}
UNRELATED = """A09 A15 A41 A53 A69 A75 A87 B02 B18 B20 B25 B35 B50 B67 B86 B90 B96 C01 C18 C34 C40 C43 C45 C64 C71
C73 C78 C85 D04 D12 D37 D50 D56 D61 D68 D70 D80 E03 E21 E43 E55 G00 G20 G35 G56 G61 G70 G81 H01 H10 H16 H25 H33 H40
H43 H47 H52 H60 H66 H81 H90 J01 J18 J20 J32 J44 J69 J81 J85 J90 K02 K21 K35 K40 K50 K57 K65 K80 L02 L10 L20 L40 L50
L55 L60 N00 N10 N20 N30 S00 S10 S22 S32 S42 S52 S62 S72 S82 S92""".split()  # noqa: SIM905
# Half are equally likely for everyone of one age at their stay; half are equally likely on each day after it.
UNRELATED_IN = {"incidence": UNRELATED[::2], "later_incidence": UNRELATED[1::2]}
HAZARD_RATIO = 2.5


def registry(size=12_000, seed=1):
    """The tables, and each person's family. Those with bad joints come back late, which must not look like health."""
    rng = np.random.default_rng(seed)
    ids = np.array([f"p{number}" for number in range(size)])
    family = rng.choice([*FAMILIES, "none"], size, p=[0.16, 0.045, 0.06, 0.735])
    obese = np.isin(family, ["metabolic", "joints"]) & (rng.random(size) < 0.95) | (rng.random(size) < 0.002)
    age = rng.uniform(30, 70, size) + 6 * (family == "joints")
    early = rng.integers(-1090, 0, size)
    back = np.where(family == "joints", rng.integers(900, 1090, size), rng.integers(0, 1090, size))
    hazard = 0.04 / 365 * np.exp((age - 50) / 25) * np.where(family == "metabolic", HAZARD_RATIO, 1)
    death = back + rng.exponential(1 / hazard).astype(int)
    end = (DATA_END - TARGET_START).days
    rows = []

    def record(code, who, day):
        who = who & (day <= np.minimum(death, end))
        rows.append(pd.DataFrame({"person_id": ids[who], "code": code, "day": day[who]}))

    record("Z03", np.ones(size, bool), early)
    record("Z03", np.ones(size, bool), back)
    record("E66", obese, early)
    for name, (first, then) in FAMILIES.items():
        for code in first:
            record(code, rng.random(size) < np.where(family == name, 0.45, 0.004), early)
        for code in then:
            record(code, rng.random(size) < np.where(family == name, 0.25, 0.02), back)
            record(
                code, np.ones(size, bool), back + 1 + rng.exponential(np.where(family == name, 2e4, 6e4)).astype(int)
            )
    for code in UNRELATED:
        record(code, rng.random(size) < 0.001, early)
    for code in UNRELATED_IN["incidence"]:
        record(code, rng.random(size) < rng.uniform(0.01, 0.06) * age / 50, back)
    for code in UNRELATED_IN["later_incidence"]:
        record(code, np.ones(size, bool), back + 1 + rng.exponential(6e4 * 50 / age).astype(int))
    diagnoses = pd.concat(rows, ignore_index=True)
    diagnoses["date"] = TARGET_START + pd.to_timedelta(diagnoses.pop("day"), "D")
    persons = pd.DataFrame(
        {
            "person_id": ids,
            "sex": np.where(rng.random(size) < np.where(family == "joints", 0.65, 0.5), "F", "M"),
            "region": rng.choice(["north", "south", None], size, p=[0.5, 0.45, 0.05]),
            "birth_date": TARGET_START - pd.to_timedelta((age * 365.25).astype(int), "D"),
            "death_date": (TARGET_START + pd.to_timedelta(np.minimum(death, end), "D")).where(death <= end),
        }
    )
    return {"persons": persons, "diagnoses": diagnoses}, pd.Series(family, ids)
