"""Cohorts, their outcomes and their comorbidity indices."""

from comorbase.disclosure.curves import life_table
from comorbase.disclosure.formulas import poisson, ratio
from comorbase.disclosure.rules import Declarations, Protection, estimates, person_level
from comorbase.disclosure.views.registry import RARE_CODES

CURVE = "cohort outcome stratum"
_OF_ENOUGH_PERSONS = "SEMI JOIN (FROM cohorts.rates WHERE persons >= {min_count}) USING (cohort, outcome, stratum)"


VIEWS: Declarations = {
    **person_level("cohorts", "members index_stays outcomes covariates"),
    **person_level("indices", "charlson elixhauser scores conditions"),
    "cohorts.attrition": Protection(keep="cohort step rule", counts="persons entries", behind={"entries": "persons"}),
    "cohorts.table1": Protection(
        keep="cohort position section characteristic level definition",
        counts="cohort_entries entries persons",
        guards="cohort_persons unusual",
        behind={"cohort_entries": "cohort_persons", "entries": "persons", "persons": "entries"},
        parts={"entries": "cohort_entries"},
        totals={"entries": "cohort section characteristic"},
        estimates=estimates("mean sd", needs="persons unusual")
        | estimates("median", needs="persons", times=2)
        | estimates("q1 q3", needs="persons", times=4),
        derived={"percent": lambda rows: (100 * rows["entries"] / rows["cohort_entries"]).where(rows["level"].notna())},
        # A mean score of 0.02 among 100 would say that two have a point.
        query="""
            SELECT *, max(persons) OVER (PARTITION BY cohort) AS cohort_persons,
                   (SELECT count(DISTINCT person_id) FROM indices.scores
                    JOIN indices.settings USING (cohort, index_name)
                    WHERE cohort = t.cohort AND index_title = t.section AND score <> t.median) AS unusual
            FROM cohorts.table1 AS t""",
    ),
    "cohorts.rates": Protection(
        keep=CURVE,
        counts="persons entries events deaths",
        behind={"entries": "persons"},
        parts={"events": "entries", "deaths": "entries"},
        totals=dict.fromkeys(["events", "deaths"], "cohort outcome variable"),
        across="stratum",
        query="SELECT *, split_part(stratum, ' ', 1) AS variable FROM cohorts.rates",
        estimates=estimates("person_years", needs="persons"),
        derived={"rate": ratio("events", "person_years")} | poisson("events", "person_years"),
    ),
    "cohorts.survival": life_table(CURVE, "survival", f"FROM cohorts.survival {_OF_ENOUGH_PERSONS}"),
    "cohorts.incidence": life_table(CURVE, "incidence", f"FROM cohorts.incidence {_OF_ENOUGH_PERSONS}"),
    "cohorts.risks": life_table(
        CURVE,
        "incidence",
        f"""FROM cohorts.incidence {_OF_ENOUGH_PERSONS}
            JOIN (SELECT cohort, list(DISTINCT days ORDER BY days) AS report_days FROM cohorts.risks GROUP BY cohort)
            USING (cohort)""",
    ),
    "indices.distribution": Protection(
        keep="cohort index_name score",
        counts="entries persons",
        behind={"entries": "persons"},
        listed="persons",
        query="""SELECT cohort, index_name, score, count(*) AS entries, count(DISTINCT person_id) AS persons
                 FROM indices.scores GROUP BY ALL""",
        description="The entries of each cohort with each score of each index.",
    ),
    "indices.codes": RARE_CODES,
    "indices.code_ranges": Protection(keep="index_name condition system low high is_exception"),
    "indices.definitions": Protection(keep="index_name condition title superseded_by"),
    "indices.settings": Protection(keep="cohort index_name index_title weights hierarchy age_points description"),
    "indices.weights": Protection(keep="index_name weights is_default condition weight"),
}
