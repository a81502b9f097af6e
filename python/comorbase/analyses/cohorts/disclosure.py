"""Cohorts, their outcomes and their comorbidity indices."""

from comorbase.analyses.registry.disclosure import RARE_CODES
from comorbase.disclosure.curves import life_table
from comorbase.disclosure.formulas import poisson, ratio
from comorbase.disclosure.rules import Declarations, Protection, Tally, Total, estimates, person_level
from comorbase.udf.survival import CENSORED, COMPETING, EVENT

CURVE = "cohort outcome stratum"
_ALL = "{cohort} all"
_STRATA = {
    column: Tally("{cohort} {stratum}" + whom, [Total(_ALL + whom, "outcome variable")])
    for column, whom in {
        "persons": "",
        "entries": "",
        "events": " {outcome}",
        "deaths": " died before {outcome}",
    }.items()
}
_RATES = "SELECT *, split_part(stratum, ' ', 1) AS variable FROM cohorts.rates"
_REPEATED = """
    SELECT o.cohort, outcome, m.person_key, days, status, unnest([
        'all', 'sex ' || coalesce(m.sex, 'unknown'), 'region ' || coalesce(p.region, 'unknown'),
        coalesce(band, 'age unknown')
    ]) AS stratum
    FROM cohorts.outcomes AS o JOIN cohorts.members AS m USING (entry_key) JOIN store.persons AS p USING (person_key)
    ASOF LEFT JOIN (
        SELECT DISTINCT stratum AS band, regexp_extract(stratum, '[0-9]+')::INTEGER AS youngest
        FROM cohorts.rates WHERE stratum GLOB 'age [0-9]*'
    ) ON m.age >= youngest
    WHERE days IS NOT NULL AND o.cohort IN (SELECT cohort FROM cohorts.rates WHERE entries > persons)"""
"""The entries behind each rate and curve of the cohorts that a person can enter several times."""
_LEVELS = Tally("{cohort} {who}", [Total(_ALL, "divided_by", stated="stated_level")])
_SCORES = Tally("{cohort} {index_name} {score}", [Total("{cohort} {index_title} Score group {band}")])


def _curves(view: str, value: str, joined: str = "") -> Protection:
    death = COMPETING if value == "incidence" else CENSORED
    way = f"CASE status WHEN 'event' THEN {EVENT} WHEN 'death' THEN {death} ELSE {CENSORED} END"
    query = f"""
        SELECT *, stratum = 'all' AS is_whole FROM {view}
        JOIN (SELECT cohort, outcome, stratum, variable, persons FROM ({_RATES})) USING (cohort, outcome, stratum)
        LEFT JOIN (
            SELECT cohort, outcome, stratum, days, list(person_key) AS exit_persons, list({way}) AS exit_ways
            FROM ({_REPEATED}) GROUP BY cohort, outcome, stratum, days
        ) USING (cohort, outcome, stratum, days)
        {joined}"""
    return life_table(CURVE, value, query, tallies=_STRATA, among="cohort outcome", listed="persons")


VIEWS: Declarations = {
    **person_level("cohorts", "members index_stays outcomes covariates"),
    **person_level("indices", "charlson elixhauser scores conditions"),
    "cohorts.attrition": Protection(
        keep="cohort step rule",
        counts="persons entries",
        behind={"entries": "persons"},
        tallies=dict.fromkeys(["persons", "entries"], Tally(_ALL)),
    ),
    "cohorts.table1": Protection(
        keep="cohort position section characteristic level definition",
        counts="cohort_entries entries persons",
        guards="cohort_persons unusual",
        behind={"cohort_entries": "cohort_persons", "entries": "persons", "persons": "entries"},
        parts={"entries": "cohort_entries"},
        listed="cohort_persons",
        tallies={"cohort_entries": Tally(_ALL), "entries": _LEVELS, "persons": _LEVELS},
        estimates=estimates("mean sd", needs="persons unusual")
        | estimates("median", needs="persons", times=2)
        | estimates("q1 q3", needs="persons", times=4),
        derived={"percent": lambda rows: (100 * rows["entries"] / rows["cohort_entries"]).where(rows["level"].notna())},
        # A mean score of 0.02 among 100 would say that two have a point.
        query="""
            SELECT *, max(persons) OVER (PARTITION BY cohort) AS cohort_persons,
                   (SELECT count(DISTINCT person_id) FROM indices.scores
                    JOIN indices.settings USING (cohort, index_name)
                    WHERE cohort = t.cohort AND index_title = t.section AND score <> t.median) AS unusual,
                   CASE WHEN level IS NULL THEN 'all'
                        WHEN section = 'Demographics' THEN lower(split_part(characteristic, ' ', 1)) || ' ' || level
                        ELSE concat_ws(' ', section, characteristic, level) END AS who,
                   CASE WHEN level IS NULL OR section = 'Covariates' OR characteristic = 'Condition' THEN NULL
                        ELSE section || characteristic END AS divided_by,
                   nullif(level, 'unknown') AS stated_level
            FROM cohorts.table1 AS t""",
    ),
    "cohorts.rates": Protection(
        keep=CURVE,
        counts="persons entries events deaths",
        guards="event_persons death_persons",
        behind={"entries": "persons", "events": "event_persons", "deaths": "death_persons"},
        parts={"events": "entries", "deaths": "entries"},
        tallies=_STRATA,
        query=f"""
            FROM ({_RATES}) LEFT JOIN (
                SELECT cohort, outcome, stratum, count(DISTINCT person_key) FILTER (status = 'event') AS event_persons,
                       count(DISTINCT person_key) FILTER (status = 'death') AS death_persons
                FROM ({_REPEATED}) GROUP BY cohort, outcome, stratum
            ) USING (cohort, outcome, stratum)""",
        estimates=estimates("person_years", needs="persons"),
        derived={"rate": ratio("events", "person_years")} | poisson("events", "person_years"),
    ),
    "cohorts.survival": _curves("cohorts.survival", "survival"),
    "cohorts.incidence": _curves("cohorts.incidence", "incidence"),
    "cohorts.risks": _curves(
        "cohorts.incidence",
        "incidence",
        """JOIN (SELECT cohort, list(DISTINCT days ORDER BY days) AS report_days FROM cohorts.risks GROUP BY cohort)
           USING (cohort)""",
    ),
    "indices.distribution": Protection(
        keep="cohort index_name score",
        counts="entries persons",
        behind={"entries": "persons"},
        listed="persons",
        tallies={"entries": _SCORES, "persons": _SCORES},
        query="""
            SELECT cohort, index_name, index_title, score, count(*) AS entries, count(DISTINCT person_id) AS persons,
                   CASE WHEN score <= 0 THEN '0 or less' WHEN score <= 2 THEN '1-2' WHEN score <= 4 THEN '3-4'
                        WHEN score > 4 THEN '5+' ELSE 'unknown' END AS band
            FROM indices.scores JOIN indices.settings USING (cohort, index_name) GROUP BY ALL""",
        description="The entries of each cohort with each score of each index.",
    ),
    "indices.codes": RARE_CODES,
    "indices.code_ranges": Protection(keep="index_name condition system low high is_exception"),
    "indices.definitions": Protection(keep="index_name condition title superseded_by"),
    "indices.settings": Protection(keep="cohort index_name index_title weights hierarchy age_points description"),
    "indices.weights": Protection(keep="index_name weights is_default condition weight"),
}
