"""Phenotypes, synergy and the matched comparison on synthetic registries whose truth is known."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import comorbase
from comorbase.demo import write_registry
from comorbase.udf import company, interaction
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.new_diagnoses import Histories

NOISE = ("frailty", "age and sex", "coding habits", "severity", "one kind of company")
CATEGORIES = 80


def histories(noise, seed, size=20_000, classes=0, synergy=1.0):
    """Category 0 is the disease. Persons differ in age, sex, region, frailty and dropout, whatever the noise.

    It has `classes` phenotypes. Categories 78 and 79 together multiply the rate of 77 by `synergy`.
    """
    rng = np.random.default_rng(seed)
    age, female, region = rng.uniform(20, 90, size), rng.integers(2, size=size), rng.integers(4, size=size)
    frailty, old = rng.gamma(2, 0.5, size), (age - 55) / 20
    slopes = rng.normal(0.3, 0.3, (2, CATEGORIES)) * (3 if noise == "age and sex" else 1)
    rates = np.exp(np.outer(old, slopes[0]) + np.outer(female - 0.5, slopes[1] - slopes[1].mean()))
    rates *= frailty[:, None] * rng.lognormal(-3.5, 0.5, CATEGORIES) / rates.mean(axis=0)
    rates[:, [0, 78, 79]] *= 0.15 / rates[:, [0, 78, 79]].mean(axis=0)
    if noise == "coding habits":
        rates *= rng.lognormal(-0.3, 0.8, (4, CATEGORIES))[region]
    if noise == "severity":
        loadings = np.append(1, rng.uniform(0, 1.2, CATEGORIES - 1))
        rates *= np.exp(np.outer(rng.normal(size=size), loadings) - loadings**2 / 2)
    sick, kind = rng.random(size) < -np.expm1(-rates[:, 0]), rng.integers(max(classes, 1), size=size)
    if noise == "one kind of company":
        rates[sick, 1:13] += 0.3
    for number in range(classes):
        rates[sick & (kind == number), 1 + 5 * number : 6 + 5 * number] += 0.8
    held = rng.random(rates.shape) < -np.expm1(-rates)
    held[:, 0] = sick
    rates[held[:, 78] & held[:, 79], 77] *= synergy
    followed = np.minimum(rng.exponential(3 / frailty), 1)[:, None]
    new = (rng.random(rates.shape) < -np.expm1(-rates * followed)) & ~held
    held, new = (sparse.csr_array(matrix.astype(np.int8)) for matrix in (held, new))
    factors = [(age // 5).astype(int) * 2 + female, region]
    return Histories(held, held, new, factors, rng.integers(5, size=size)), sick, kind


def phenotypes(persons, sick):
    return company.find(persons, sick, np.arange(CATEGORIES) == 0, np.random.default_rng(1))


def synergies(persons):
    related = sparse.csr_array(np.eye(CATEGORIES))
    found, _, tests = interaction.synergies(persons, np.arange(CATEGORIES), 30, related, np.random.default_rng(1))
    found = pd.DataFrame(found or {"p_value": []})
    return found.assign(q_value=benjamini_hochberg(found.p_value, tests))


KINDS = [(["I10", "E78", "K76"], "I50"), (["M54", "M19", "I83"], "T84")]
UNRELATED = "A09 B02 C18 D50 G40 H25 H66 J06 J18 J44 K21 K35 K57 L03 L40 N20 N39 R10 S06 S52 S72 S82".split()  # noqa: SIM905
SOURCE = '[source]\npath = "data"\ndata_start = 2000-01-01\ndata_end = 2019-12-31\ncheck_gaps = false\n'
SECTION = """[phenotypes]
index_codes = ["E66"]
pair_categories = 0
max_order = 1
alpha_range = [1, 1]
stability_seeds = 0
stability_resamples = 0
match_controls = 2
"""
CALENDAR = "feature_start = 2000-01-01\ntarget_start = 2003-01-01\ntarget_end = 2006-01-01\n"


def registry(trap, seed, size=30_000, hazard=1.0):
    """Tables and a study. Obesity has two phenotypes; the one with I10 dies `hazard` times as fast as the other.

    "yearly visit" gives that one a harmless visit every year. "earlier years" has it coded earlier, while
    mortality falls. "staggered coverage" is the same with no stay on arrival, so the healthy wait longer for one.
    """
    rng = np.random.default_rng(seed)
    kind, age, frailty = rng.choice(3, size, p=[0.15, 0.15, 0.7]), rng.uniform(50, 80, size), rng.gamma(1, 1, size)
    enters, trend = np.zeros(size), 1e-9
    if staggered := trap in ("earlier years", "staggered coverage"):
        enters, trend = 10 * rng.beta(np.array([1, 2, 1])[kind], np.array([2, 1, 1])[kind]), 0.08
    rate = 0.04 * frailty * np.exp((age - 65) / 15 - trend * enters) * np.where(kind == 0, hazard, 1)
    with np.errstate(invalid="ignore"):
        dies = enters + np.nan_to_num(-np.log1p(-trend * rng.exponential(size=size) / rate) / trend, nan=99)
    leaves = np.minimum(np.minimum(dies, enters + rng.exponential(60, size)), 19.99)
    person = np.repeat(np.arange(size), rng.poisson(0.25 * frailty * (leaves - enters)))
    year, ill = rng.uniform(enters[person], leaves[person]), np.ones(len(person), bool)
    if trap == "earlier years":
        person, year, ill = (
            np.append(person, np.arange(size)),
            np.append(year, enters),
            np.append(ill, np.ones(size, bool)),
        )
    if trap == "yearly visit":
        seen = np.repeat(np.flatnonzero(kind == 0), 20)
        visits = np.tile(np.arange(20), len(seen) // 20) + rng.random(size)[seen]
        seen, visits = seen[visits < leaves[seen]], visits[visits < leaves[seen]]
        person, year, ill = np.append(person, seen), np.append(year, visits), np.append(ill, np.zeros(len(seen), bool))

    def day(years):
        return pd.Timestamp("2000-01-01") + pd.to_timedelta(np.floor(years * 365.25), "D")

    recorded = [(np.ones(len(person), bool), np.where(ill, rng.choice(UNRELATED, len(person)), "Z09"))]
    recorded.append((kind[person] < 2, "E66"))
    for number, (companions, later) in enumerate(KINDS):
        recorded += [((kind[person] == number) & (rng.random(len(person)) < 0.6), code) for code in companions]
        recorded.append((ill & (rng.random(len(person)) < np.where(kind[person] == number, 0.3, 0.01)), later))
    stays = pd.DataFrame({"person_id": person, "date": day(year)})
    persons = {"person_id": np.arange(size), "sex": rng.choice(["F", "M"], size), "birth_date": day(enters - age)}
    persons |= {
        "death_date": day(leaves).where(dies == leaves),
        "observed_from": day(enters),
        "observed_to": day(leaves),
    }
    tables = {"persons": pd.DataFrame(persons)}
    tables["diagnoses"] = pd.concat([stays.assign(code=code)[where] for where, code in recorded], ignore_index=True)
    return SOURCE + SECTION + ("" if staggered else CALENDAR), tables


def mortality(con):
    """The hazard ratio of the phenotype with I10 against the other, its limits, and the bias."""
    [(turned, ratio, lower, upper, bias)] = con.execute(
        """SELECT label LIKE '%M%', ratio, lower, upper, bias
           FROM phenotypes.contrasts JOIN phenotypes.groups USING (index_code, arm)
           WHERE measure = 'mortality' AND versus = 'larger'"""
    ).fetchall()
    found = np.array([ratio, lower, upper, bias], dtype=float)
    return 1 / found[[0, 2, 1, 3]] if turned else found


def planted(bench, persons):
    """The demo's generator plants classes in the first three diseases, and none in the others."""
    folder = bench.folder / f"phenotypes_planted_{persons}"
    if not (folder / "data").exists():
        write_registry(folder, persons, labs=False, drugs=False, enrich="phenotypes")
    study = '[source]\npath = "data"\ndata_end = 2020-12-31\ncheck_gaps = false\n'
    study += SECTION.replace('"E66"', '"E66", "J45", "I48", "K35", "H25", "S06", "K40", "C50"')
    study += "feature_start = 2003-01-01\ntarget_start = 2006-01-01\ntarget_end = 2009-01-01\n"
    (folder / "study.toml").write_text(study, encoding="utf-8")
    comorbase.refresh(folder, quiet=True)
    with comorbase.connect(folder, functions=False) as con:
        query = "FROM phenotypes.members JOIN read_parquet(?) USING (index_code, person_id)"
        members = con.execute(query, [str(folder / "truth" / "classes.parquet")]).df()
        for code, count in con.execute("SELECT index_code, phenotypes FROM phenotypes.diseases").fetchall():
            own = members[members.index_code == code]
            rand = f", adjusted Rand index {adjusted_rand_score(own['class'], own.cluster):.2f}" if len(own) else ""
            bench.note(f"{code} among {persons:,} persons: {count} phenotypes{rand}.")


def run(bench):
    planted(bench, 478_575 if bench.large else 20_000)
    seeds = range(20 if bench.large else 3)
    for noise in NOISE:
        split = false = 0
        for seed in seeds:
            persons, sick, _ = histories(noise, seed)
            split += phenotypes(persons, sick).members.max() > 0
            false += (synergies(persons).q_value < 0.05).any()
        bench.note(f"{noise}: phenotypes in {split} of {len(seeds)} registries, a synergy with q < 0.05 in {false}.")
    literal = 'later_stay = true\nmatch_on = ["sex"]\n'
    for trap in ("yearly visit", "earlier years", "staggered coverage"):
        for hazard, keys in ((1, literal), (1, ""), (2.5, "")):
            study, tables = registry(trap, 1, 200_000 if bench.large else 30_000, hazard)
            folder = bench.folder / f"phenotypes_{trap[0]}_{hazard}"
            (folder / "data").mkdir(parents=True, exist_ok=True)
            for name, table in tables.items():
                table.to_parquet(folder / "data" / f"{name}.parquet")
            (folder / "study.toml").write_text(study + keys, encoding="utf-8")
            comorbase.refresh(folder, quiet=True)
            with comorbase.connect(folder, functions=False) as con:
                found = "ratio {:.2f} ({:.2f} to {:.2f}), bias {:.2f}".format(*mortality(con))
            bench.note(f"{trap}, true ratio {hazard}, {'as in the paper' if keys else 'by default'}: {found}.")
