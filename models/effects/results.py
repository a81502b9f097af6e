"""The tables that the estimates of each comparison fill."""

from comorbase.modeling.definitions import declare
from comorbase.models.effects.members import ARM, ATTRITION, EFFECT, OUTCOME

RATIO = {
    "hazard_ratio": "DOUBLE Hazard in the exposed over that in the comparators; null where the verdict says why.",
    "lower": "DOUBLE Its lower 95% limit.",
    "upper": "DOUBLE Its upper 95% limit.",
    "p_value": "DOUBLE Two-sided test of a ratio of 1.",
}
EVENTS = {
    "events_exposed": "BIGINT Exposed entries with the outcome, not weighted.",
    "events_comparator": "BIGINT Comparators' entries with the outcome, not weighted.",
    "cases_exposed": "BIGINT Persons behind events_exposed.",
    "cases_comparator": "BIGINT Persons behind events_comparator: one may serve in several sets.",
}
ENTRIES = {
    "entries_exposed": "BIGINT Exposed entries that count.",
    "entries_comparator": "BIGINT Comparators' entries that count.",
    "persons_exposed": "BIGINT Persons behind entries_exposed.",
    "persons_comparator": "BIGINT Persons behind entries_comparator.",
}
VERDICT = "VARCHAR estimated, or why there is no estimate."
MODEL = "VARCHAR crude or adjusted. Against the population, crude is still matched on sex, birth year and day."
PROPORTIONAL = "DOUBLE Test of proportional hazards. Below 0.01, the ratio changes over follow-up."

declare(
    "effects.summary",
    "One row per comparison: its design, and whether its arms can be compared.",
    effect=EFFECT,
    exposed="VARCHAR The exposed cohort.",
    comparator="VARCHAR The other cohort, or population.",
    method="VARCHAR sampling (from the population), overlap, matching or regression.",
    adjusted_for="VARCHAR What the adjusted estimates are adjusted for.",
    **ENTRIES,
    overlap="DOUBLE Share of the variance of exposure that the propensity score leaves: 1 in a trial. 0.1 is needed.",
    verdict=VERDICT,
    scan_verdict="VARCHAR estimated, or why the scan has no rows; null where none was asked for.",
    scan_median="DOUBLE Median adjusted ratio of the scan. Far from 1, it points to bias that is left.",
    scan_crude_median="DOUBLE Median crude ratio of the scan.",
)

declare("effects.attrition", "How many are left in each arm after each rule, applied in turn.", **ATTRITION)

declare(
    "effects.balance",
    "How alike the arms are at entry, before and after adjustment.",
    effect=EFFECT,
    stage="VARCHAR before or after weighting or matching.",
    variable="VARCHAR What is compared: a name as in adjust, a level of it, or a diagnosis category or drug group.",
    kind="VARCHAR measure (the values are means), or share, diagnosis or drug (they are shares).",
    adjusted_for="BOOLEAN Whether the adjustment holds this variable.",
    exposed="DOUBLE Mean or share in the exposed.",
    comparator="DOUBLE Mean or share in the comparators.",
    standardised_difference="DOUBLE Their difference over the pooled standard deviation before. Over 0.1 is notable.",
    sd="DOUBLE That standard deviation.",
    persons_exposed="BIGINT Exposed persons who count at this stage and have it; for a measure, all who count.",
    persons_comparator="BIGINT The same among the comparators.",
)

declare(
    "effects.overlap",
    "The distribution of the propensity score in each arm.",
    effect=EFFECT,
    arm=ARM,
    score="DOUBLE Middle of a band of the score, 0.05 wide.",
    entries="BIGINT The arm's entries in the band.",
    persons="BIGINT Persons behind those entries.",
)

declare(
    "effects.estimates",
    "Hazard ratios of each outcome. Death censors any other outcome, so read how often it happens from effects.risks.",
    effect=EFFECT,
    outcome=OUTCOME,
    model=MODEL,
    **RATIO,
    proportional_p=PROPORTIONAL,
    **ENTRIES,
    **EVENTS,
    verdict="VARCHAR estimated, that hazards are not proportional, or why there is no estimate.",
)

declare(
    "effects.periods",
    "Hazard ratios by period of follow-up, where hazards are not proportional.",
    effect=EFFECT,
    outcome=OUTCOME,
    model=MODEL,
    first_day="INTEGER First day of the period.",
    last_day="INTEGER Its last day; null for the last period.",
    **RATIO,
    **EVENTS,
    verdict=VERDICT,
)

declare(
    "effects.strata",
    "Adjusted hazard ratios by sex and by age group.",
    effect=EFFECT,
    outcome=OUTCOME,
    variable="VARCHAR sex or age.",
    level="VARCHAR F or M, or an age group. A set from the population goes by its exposed entry.",
    **RATIO,
    heterogeneity_p="DOUBLE Cochran's test that the variable's levels share one ratio.",
    **ENTRIES,
    **EVENTS,
    verdict=VERDICT,
)

declare(
    "effects.risks",
    "Adjusted risks with death competing, and their difference, on the cohort's report_days that both arms reach.",
    effect=EFFECT,
    outcome=OUTCOME,
    days="INTEGER Days since follow-up started.",
    risk_exposed="DOUBLE Weighted probability of the outcome by the end of this day, in the exposed.",
    risk_comparator="DOUBLE The same in the comparators.",
    difference="DOUBLE risk_exposed less risk_comparator.",
    lower="DOUBLE Lower 95% limit of difference; null before the first event.",
    upper="DOUBLE Upper 95% limit of difference.",
    lower_exposed="DOUBLE Lower 95% limit of risk_exposed.",
    upper_exposed="DOUBLE Its upper limit.",
    lower_comparator="DOUBLE Lower 95% limit of risk_comparator.",
    upper_comparator="DOUBLE Its upper limit.",
    at_risk_exposed="BIGINT Exposed entries still followed at the start of this day, not weighted.",
    at_risk_comparator="BIGINT The same among the comparators.",
    persons_exposed="BIGINT Persons behind at_risk_exposed.",
    persons_comparator="BIGINT Persons behind at_risk_comparator.",
    **EVENTS,
)

declare(
    "effects.curves",
    "Cumulative incidence in each arm with death competing (Aalen-Johansen), on a grid of days.",
    effect=EFFECT,
    outcome=OUTCOME,
    model=MODEL,
    arm=ARM,
    days="INTEGER Days since follow-up started.",
    at_risk="BIGINT Entries still followed at the start of this day, not weighted.",
    events="BIGINT Entries with the outcome after the row before, up to and including this day.",
    persons_at_risk="BIGINT Persons behind at_risk.",
    event_persons="BIGINT Persons with the outcome so far.",
    incidence="DOUBLE Probability of the outcome by the end of this day.",
    lower="DOUBLE Lower 95% limit of incidence.",
    upper="DOUBLE Upper 95% limit of incidence.",
)

declare(
    "effects.scan",
    "Every diagnosis category with enough first diagnoses as an outcome, among those who had not had it.",
    effect=EFFECT,
    category="VARCHAR The category, as in codes.categories.",
    title="VARCHAR Its title.",
    chapter="VARCHAR Its chapter.",
    chapter_title="VARCHAR The chapter's title.",
    **RATIO | {"hazard_ratio": "DOUBLE The adjusted ratio; 0 or infinite, with no limits, if one arm has every event."},
    q_value="DOUBLE False discovery rate at which the ratio differs both from 1 and from the scan's median.",
    crude_ratio="DOUBLE The ratio with no adjustment.",
    proportional_p=PROPORTIONAL,
    **EVENTS,
    verdict=VERDICT,
)
