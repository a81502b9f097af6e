"""Against the output of the R package comorbidity 1.1.0."""

import duckdb
import pandas as pd
import pytest

import comorbase
from comorbase.codes.indices import builtin_index
from comorbase.codes.lists import Resolver

R_NAMES = {
    "charlson": "mi chf pvd cevd dementia cpd rheumd pud mld diab diabwc hp rend canc msld metacanc aids",
    "elixhauser": "chf carit valv pcd pvd hypunc hypc para ond cpd diabunc diabc hypothy rf ld pud aids lymph metacanc "
    "solidtum rheumd coag obes wloss fed blane dane alcohol drug psycho depre",
}
R_WEIGHTS = {"charlson": ["charlson", "quan", "count"], "elixhauser": ["vw", "swiss", "count"]}
MIMIC = {"code": "icd_code", "system_column": "icd_version"}
FILES = [
    ("mimic_iv_demo/hosp/diagnoses_icd.csv.gz", "patient", {"id": "subject_id", **MIMIC}),
    ("mimic_iv_demo/hosp/diagnoses_icd.csv.gz", "stay", {"id": "hadm_id", **MIMIC}),
    ("nhds2010/nhds2010.csv.gz", "stay", {"id": "id", "code": "dx[0-9]*", "system": "icd9"}),
    ("uci_diabetes130/diabetic_data.csv.gz", "patient", {"id": "patient_nbr", "code": "diag_?", "system": "icd9"}),
    ("uranium/uranium_pathology.csv", "patient", {"id": "case", "code": "icd10"}),
]


def names(index):
    return dict(zip(R_NAMES[index].split(), (c.name for c in builtin_index(index).conditions), strict=True))


@pytest.mark.parametrize("index", R_NAMES)
def test_every_code_gets_the_categories_of_r(shared, index):
    codes = pd.read_csv(shared / "icd_reference/oracle/codes_tested.csv.gz", dtype=str)
    r = pd.read_csv(shared / "icd_reference/oracle/r_code_to_category.csv.gz", dtype=str).query("`index` == @index")
    codes = codes.assign(id=codes.system + " " + codes.code, system=codes.system.str.extract("(9|10)"))
    flags = comorbase.score(codes, "id", system_column="system", index=index, published=True, quiet=True)
    flags = flags.set_index("id")
    assert len(flags) == 124_999
    ours = {(code, name) for name in names(index).values() for code in flags.index[flags[name] == 1]}
    assert ours == set(zip(r.system + " " + r.code, r.category.map(names(index)), strict=True))


def test_code_lists_read_the_conditions_as_the_sql_does(shared):
    codes = pd.read_csv(shared / "icd_reference/oracle/codes_tested.csv.gz", dtype=str).query(
        "system.str.contains('who')"
    )
    r = pd.read_csv(shared / "icd_reference/oracle/r_code_to_category.csv.gz", dtype=str)
    r = r[r.system.str.contains("who") & (r["index"] == "charlson")]
    for short, name in names("charlson").items():
        held = Resolver("icd10", {}).resolve(f"published.charlson.{name}", "")
        assert set(filter(held.holds, codes.code)) == set(r.code[r.category == short])


def test_the_weights_of_r(shared):
    rows = pd.read_csv(shared / "icd_reference/oracle/r_weights.csv").to_numpy()
    assert len(rows) == 96
    for index, weights, category, weight in rows:
        definition = builtin_index(index)
        [condition] = [c for c in definition.conditions if c.name == names(index)[category]]
        assert condition.weights[definition.weights_named(weights, "")] == weight


@pytest.mark.parametrize("index", R_NAMES)
@pytest.mark.parametrize(("path", "unit", "options"), FILES, ids=[f"{path[:4]}-{unit}" for path, unit, _ in FILES])
def test_flags_and_scores_equal_those_of_r(shared, path, unit, options, index):
    r = pd.read_csv(
        shared / path.split("/")[0] / f"oracle/r_{index}_by_{unit}.csv.gz", dtype={"id": str}, index_col="id"
    )
    options = options | {"published": True}
    # The file itself is read once, and the other weights are run on its columns in memory.
    columns = f"COLUMNS('^({options['id']}|icd.*|dx[0-9]+|diag_.)$')"
    table = duckdb.sql(f"SELECT {columns} FROM read_csv('{shared / path}', all_varchar = true)").to_arrow_table()
    data, r_weights = shared / path, pd.read_csv(shared / "icd_reference/oracle/r_weights.csv")
    for weights in R_WEIGHTS[index]:
        for hierarchy in (True, False):
            ours = comorbase.score(data, **options, index=index, weights=weights, hierarchy=hierarchy, quiet=True)
            ours, data = ours.set_index(options["id"]), table
            assert not ours.drop(r.index).to_numpy().any()  # R leaves out an id with no code
            ours = ours.loc[r.index]
            assert (ours[list(names(index).values())].to_numpy() == r[list(names(index))].to_numpy()).all()
            if hierarchy or weights == "count":
                assert (ours.score == r[f"score_{weights}{'_hier' * hierarchy}"]).all()
            else:
                # The saved weighted scores have the hierarchy in both columns, so R's flags are weighted here.
                points = r_weights.query("`index` == @index and weights == @weights").set_index("category").weight
                assert (ours.score == r[points.index] @ points).all()
