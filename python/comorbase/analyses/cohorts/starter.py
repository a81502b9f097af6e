"""What the demo and `init` write for [cohorts]."""

from comorbase.init.starters import Block, Facts, Keys, offer

DEMO = """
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

# Does the answer hold among the old?
[cohorts.heart_failure_over_75]
like = "heart_failure"
min_age = 75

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
"""


def propose(facts: Facts, months: range | None) -> Block:
    name, codes = "heart_failure", "heart_failure"
    if not facts.having("I50", "428") and facts.commonest and len(facts.systems) == 1:
        name, codes = f"with_{facts.commonest.lower()}", facts.commonest
    keys: Keys = {"entry": {"diagnosis": codes, "occurrence": "first"}}
    if facts.deaths and facts.calendar in ("shared", "shifted"):
        keys["outcomes.death"] = True
    absent = codes == "heart_failure" and not facts.having("I50", "428")
    about = "An example of a cohort, with its attrition, Table 1 and comorbidity indices."
    return offer(f"cohorts.{name}", about, keys, (absent, "nobody has this diagnosis"))
