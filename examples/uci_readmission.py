"""The risk model layer on real data: readmission within 30 days, from one hospital encounter.

    python examples/uci_readmission.py PATH/diabetic_data.csv

The data are Diabetes 130-US Hospitals 1999-2008 (Clore, Cios, DeShazo and Strack, doi:10.24432/C5230J; CC BY 4.0).
They have no dates, so this uses the models, the recalibration and the metrics, but not the rolling windows.
"""

import hashlib
import sys

import numpy as np
import pandas as pd

from comorbase.udf import metrics, training
from comorbase.udf.risk_model import Sample

DIED_OR_HOSPICE = ["11", "13", "14", "19", "20", "21"]
COUNTS = ["time_in_hospital", "num_lab_procedures", "num_procedures", "num_medications", "number_outpatient"]
COUNTS += ["number_emergency", "number_inpatient", "number_diagnoses"]
MIN_ENCOUNTERS = 300
SEED = 1


def split_of(patient: str) -> str:
    """The split that a study with this seed gives the person."""
    lot = int(hashlib.md5(f"{SEED}:risk:{patient}".encode()).hexdigest(), 16) / 16**32
    return "train" if lot < 0.6 else "validation" if lot < 0.8 else "test"


def features(encounters: pd.DataFrame, train: pd.Series) -> pd.DataFrame:
    """Counts and age as numbers, and a flag for each level that is common in training."""
    columns = {name: encounters[name].astype(float) for name in COUNTS}
    columns["age"] = encounters["age"].str.extract(r"(\d+)")[0].astype(float) + 5
    for name in encounters.columns.difference([*columns, "encounter_id", "patient_nbr", "readmitted"]):
        values = encounters[name].str.split(".").str[0] if name.startswith("diag_") else encounters[name]
        counts = values[train].value_counts().sort_index()
        for level in counts.index[counts.between(MIN_ENCOUNTERS, train.sum() - MIN_ENCOUNTERS)]:
            columns[f"{name} = {level}"] = values == level
    return pd.DataFrame(columns).astype("float32")


def evaluate(path: str, trials: int = 30, restarts: int = 5) -> dict[str, dict[str, float]]:
    encounters = pd.read_csv(path, dtype=str, keep_default_na=False)
    encounters = encounters[~encounters["discharge_disposition_id"].isin(DIED_OR_HOSPICE)]
    splits, labels = encounters["patient_nbr"].map(split_of), (encounters["readmitted"] == "<30").to_numpy(np.int8)
    table = features(encounters, splits == "train")
    patients = encounters["patient_nbr"].to_numpy(np.int64)
    everyone = Sample.whole(np.ascontiguousarray(table), labels, persons=patients)
    rest, test = (everyone.pick(np.flatnonzero((splits == "test") == side)) for side in (False, True))

    recipe, others = training.Recipe([SEED], trials, restarts), float((rest.labels == 0).sum())
    rest = rest.pick(training.pool(rest.labels, rest.weights, recipe))
    baseline = training.regression(rest, others, recipe)
    boosted = training.cross_fit(rest, others, recipe, baseline).model
    risks = {"full": boosted.risk(test.values()), "logistic": baseline[0].model.risk(test.values())}

    print(f"{len(labels):,} encounters of {len(set(patients)):,} patients, {table.shape[1]} features")
    print(f"Test: {len(test.rows):,} encounters, {test.labels.sum():,} readmitted")
    sizes = np.mean([np.abs(shap).mean(axis=0) for shap in boosted.shap(test.values())], axis=0)
    print("Leading features:", ", ".join(table.columns[np.argsort(-sizes)[:4]]))
    return metrics.performance(test.labels, risks, patients[test.rows], baseline="logistic", resamples=1000, seed=SEED)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for model, found in evaluate(sys.argv[1]).items():
        print(f"\n{model}")
        for name in list(found)[::3]:
            print(f"  {name:18} {found[name]:.4f} ({found[f'{name}_lower']:.4f} to {found[f'{name}_upper']:.4f})")
