"""The figures of docs/risk-validation.md: the risk models on public data, and in simulations with a known truth.

python -m benchmarks.risk_validation DATA [nafld] [small] [halves] [ukb] [dropout] [noise] [--trials N]

DATA is the folder that holds nafld/ and ukb_synthetic/.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter
from sklearn import metrics

import comorbase

NAFLD = {"death": None, "stroke": "I64", "heart_failure": "I50", "diabetes": "E11"}
UKB = ["death", "E11", "F32", "I21", "I48", "I50", "I63", "J44", "M17", "N18"]
FIVE_YEARS = """
[cohorts.everyone]
entry = { stay = true }
[risk]
cohort = "everyone"
buffer_months = 0
target_days = 1826
history_years = 50
columns = ["bmi"]
outcomes = { death = true, stroke = ["I64"], heart_failure = ["I50"], diabetes = ["E11"] }
"""
METRICS = """
    SELECT outcome, model, events, auc, auc_lower, auc_upper, observed_expected, calibration_slope, tree_share
    FROM risk.metrics JOIN risk.models USING (outcome, model) ORDER BY outcome, risk.metrics.stage
"""


def built(folder, text, source, trials=None):
    folder.mkdir(parents=True, exist_ok=True)
    search = f'trials = {trials}\nstages = ["demographics"]\n' if trials else ""
    (folder / "study.toml").write_text(f"{text}{search}[source]\n{source}\n", encoding="utf-8")
    comorbase.refresh(folder, quiet=True)
    return comorbase.connect(folder, functions=False)


def shifted(path):
    return f"path = '{path}'\ncalendar = \"shifted\""


def aalen_johansen(path, code):
    """The five-year risk among those free of the code at entry, with death as a competing event."""
    persons = pd.read_csv(path / "persons.csv.gz", parse_dates=["death_date", "observed_to"]).set_index("person_id")
    diagnoses = pd.read_csv(path / "diagnoses.csv.gz", parse_dates=["date"])
    first = (
        diagnoses[diagnoses.code.str.startswith(code)].groupby("person_id").date.min() if code else persons.death_date
    )
    day, end = (
        (dates - pd.Timestamp("2000-01-01")).dt.days for dates in (first.reindex(persons.index), persons.observed_to)
    )
    hit = day <= end
    rows = pd.DataFrame({"time": day.where(hit, end), "hit": hit, "any": hit | persons.death_date.notna()})[~(day <= 0)]
    curve = KaplanMeierFitter().fit(rows.time, rows["any"])
    before = curve.survival_function_.iloc[:, 0].shift(fill_value=1)
    return len(rows), (before * rows.groupby("time").hit.sum() / curve.event_table.at_risk).loc[:1826].sum()


def nafld(data, folder, trials):
    con = built(folder, FIVE_YEARS, shifted(data / "nafld"), trials)
    print(con.execute(METRICS).df().round(3).to_string())
    for outcome, code in NAFLD.items():
        query = "SELECT count(*), avg(risk) FROM risk.predictions WHERE model = 'full' AND outcome = ?"
        [(scored, mean)], (persons, risk) = (
            con.execute(query, [outcome]).fetchall(),
            aalen_johansen(data / "nafld", code),
        )
        print(f"{outcome}: {scored:,} of {persons:,} scored, mean risk {mean:.4f} against {risk:.4f}")


def small(data, folder, trials):
    text = """
[cohorts.diabetes]
entry = { stay = true }
include = ["E11"]
[risk]
cohort = "diabetes"
instances = 8
buffer_months = 0
target_months = 24
columns = ["bmi"]
outcomes = { cardiovascular = "cardiovascular" }
"""
    for procedure in ("cross_fit", "paper"):
        con = built(folder / procedure, f'{text}procedure = "{procedure}"\n', shifted(data / "nafld"), trials)
        print(procedure, con.execute(METRICS).df().round(3).to_string(), sep="\n")


def halves(data, folder, trials):
    for half in (0, 1):
        (folder / f"{half}" / "data").mkdir(parents=True)
        for file in (data / "nafld").glob("*.csv.gz"):
            table = pd.read_csv(file, dtype=str)
            table[table.person_id.astype(int) % 2 == half].to_csv(folder / f"{half}" / "data" / file.stem, index=False)
    built(folder / "0", FIVE_YEARS + "min_events = 10\n", shifted("data"), trials)
    built(folder / "1", "", shifted("data"))
    found = comorbase.validate(comorbase.save_model(folder / "model.json", folder / "0"), folder / "1", quiet=True)
    for row in found.metrics.query("model == 'full'").itertuples():
        own = found.predictions.query("model == 'full' and outcome == @row.outcome")
        judges = {
            "auc": metrics.roc_auc_score,
            "pr_auc": metrics.average_precision_score,
            "brier": metrics.brier_score_loss,
        }
        gap = max(
            abs(getattr(row, name) - judge(own.label, own.risk.astype(float), sample_weight=own.weight))
            for name, judge in judges.items()
        )
        print(
            f"{row.outcome}: {row.persons:,} persons, AUC {row.auc:.3f}, O/E {row.observed_expected:.2f}, "
            f"slope {row.calibration_slope:.2f}; at most {gap:.0e} from scikit-learn"
        )


def ukb(data, folder, trials):
    outcomes = ", ".join("death = true" if name == "death" else f'{name} = ["{name}"]' for name in UKB)
    text = f"""
[cohorts.everyone]
entry = {{ date = 2000-01-01 }}
[risk]
cohort = "everyone"
buffer_months = 0
target_months = 120
history_years = 100
outcomes = {{ {outcomes} }}
"""
    con = built(folder, text, f"path = '{data / 'ukb_synthetic'}'", trials)
    rows = con.execute(METRICS).df().pivot(index=["outcome", "events"], columns="model", values="auc")
    print(rows.assign(gain=rows["full"] - rows["demographics"]).round(3).to_string())
    print(*con.execute("SELECT outcome, skipped FROM risk.outcomes WHERE skipped IS NOT NULL").fetchall(), sep="\n")


def simulated(folder, size, seed, outcomes=("I21",), effect=1.0, leaving=1.0):
    """Five years from 2010, in which 15% leave each year: with `leaving`, the young and the healthy more often.

    Gives each person's true risk of an outcome, with death as a competing event.
    """
    random = np.random.default_rng(seed)
    age, ill, female = random.integers(40, 90, size), random.random(size) < 0.3, random.random(size) < 0.5
    score = (age - 65) / 25 + 0.8 * ill
    rate, dying, hazard = 0.035 * np.exp(effect * score), 0.01 * np.exp(score), np.exp(-0.5 * leaving * score)
    death, left = random.exponential(365.25 / np.array([dying, -np.log(0.85) * hazard / hazard.mean()]))
    last = np.minimum(np.minimum(death, left), 2500)

    def dates(days):
        return np.datetime64("2010-01-01") + np.ceil(np.minimum(days, 9999)).astype("timedelta64[D]")

    persons = pd.DataFrame({"person_id": range(size), "sex": np.where(female, "F", "M"), "birth_year": 2009 - age})
    persons = persons.assign(observed_from="2000-01-01", observed_to=dates(last))
    diagnoses = [pd.DataFrame({"person_id": np.flatnonzero(ill), "date": np.datetime64("2008-01-01"), "code": "I10"})]
    for code in outcomes:
        day = random.exponential(365.25 / rate)
        diagnoses.append(pd.DataFrame({"person_id": range(size), "date": dates(day), "code": code})[day <= last])
    (folder / "data").mkdir(parents=True)
    persons.assign(death_date=persons.observed_to.where(death == last)).to_csv(
        folder / "data" / "persons.csv", index=False
    )
    pd.concat(diagnoses).to_csv(folder / "data" / "diagnoses.csv", index=False)
    named = ", ".join(f'{code} = ["{code}"]' for code in outcomes)
    text = f"""
[cohorts.everyone]
entry = {{ date = 2010-01-01 }}
[risk]
cohort = "everyone"
buffer_months = 0
target_days = 1826
outcomes = {{ {named} }}
"""
    return text, rate / (rate + dying) * (1 - np.exp(-5 * (rate + dying)))


def dropout(data, folder, trials):
    for leaving, who in {0: "at random", 1: "by age and health"}.items():
        text, truth = simulated(folder / str(leaving), 60_000, 1, leaving=leaving)
        con = built(folder / str(leaving), text, 'path = "data"', trials)
        rows = con.execute("FROM risk.predictions WHERE model = 'full'").df()
        rows = rows.assign(truth=truth[rows.person_id.astype(int)])
        fifths = rows.groupby(pd.qcut(rows.truth, 5), observed=True)[["risk", "truth"]].mean()
        print(
            f"Leaving {who}: mean risk {rows.risk.mean():.4f} for a true {rows.truth.mean():.4f}, and "
            f"{rows.label[rows.weight > 0].mean():.4f} without those who left. By fifth, risk over truth: "
            f"{(fifths.risk / fifths.truth).round(3).tolist()}"
        )


def noise(data, folder, trials):
    text, _ = simulated(folder, 8000, 2, [f"L{n}" for n in range(20, 32)], effect=0)
    con = built(folder, text, 'path = "data"', trials)
    query = (
        "SELECT count(*), count_if(f) FROM (SELECT outcome, model, bool_or(flagged) f FROM risk.fairness GROUP BY ALL)"
    )
    print("{} models of outcomes that nothing predicts, {} flagged by sex".format(*con.execute(query).fetchall()[0]))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nafld, small, halves, ukb, dropout, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--trials", type=int, default=30)
    given = parser.parse_args()
    for name in given.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"\n{name}", flush=True)
            parts[name](given.data.absolute(), Path(scratch), given.trials)
