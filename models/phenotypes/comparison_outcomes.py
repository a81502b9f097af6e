"""Prevalence, incidence and mortality in the arms of the matched sets."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.phenotypes.comparison_groups import ARM, INDEX_CODE
from comorbase.models.shared.expressions import days_between

MEASURE = (
    "prevalence (in the feature period), incidence (first ever in the target period), later_incidence (first ever "
    "after the first stay of the target period, to the end of follow-up) or mortality (from that stay)."
)
OUTCOME = "An ICD block, or death."
OUTCOME_TITLE = "What the outcome means."

declare(
    "phenotypes.contrasts",
    "Each arm against each other, within the matched sets. An outcome is listed where either arm has a case.",
    index_code=INDEX_CODE,
    measure=f"VARCHAR {MEASURE}",
    outcome=f"VARCHAR {OUTCOME}",
    title=f"VARCHAR {OUTCOME_TITLE}",
    arm=f"VARCHAR {ARM}",
    versus="VARCHAR The arm that it is compared with.",
    ratio="DOUBLE Mantel-Haenszel risk ratio for prevalence and incidence; otherwise the hazard ratio of a Cox model "
    "stratified by set. Null where it is 0 or infinite.",
    lower="DOUBLE Lower 95% limit of the ratio.",
    upper="DOUBLE Upper 95% limit of the ratio.",
    p_value="DOUBLE Two-sided Mantel-Haenszel or log-rank test, stratified by set; exact (mid-p) where cases are few.",
    q_value="DOUBLE Benjamini-Hochberg, over all the contrasts of the index code and measure.",
    descriptive="BOOLEAN True for prevalence: the phenotypes were made from these diagnoses, so it tests nothing.",
)

declare(
    "phenotypes.survival",
    "Kaplan-Meier curves of the matched arms, from each person's first stay in the target period.",
    index_code=INDEX_CODE,
    arm=f"VARCHAR {ARM}",
    days="INTEGER Days since the end of that stay.",
    at_risk="BIGINT Persons alive and followed at the start of this day.",
    events="BIGINT Deaths on this day.",
    censored="BIGINT Persons whose follow-up ends alive on this day.",
    survival="DOUBLE Estimated share alive after this day.",
    lower="DOUBLE Lower 95% limit of survival.",
    upper="DOUBLE Upper 95% limit of survival.",
)


@model("work.comparison_blocks", columns={"block_key": "The block's number, from 0 by name."})
def blocks() -> ir.Table:
    """The block of each category, numbered."""
    found = ref("codes.categories")
    return found.select(
        "category", "block", "block_title", block_key=ibis.dense_rank().over(order_by=found.block).cast("int32")
    )


@model(
    "work.comparison_onsets",
    stored=True,
    portable=True,
    columns={"first_date": "The first day on which the person has a diagnosis of the block."},
)
def onsets() -> ir.Table:
    """The blocks that each matched person has at any time."""
    codes, found = ref("store.codes"), ref("work.comparison_blocks")
    of_code = codes.join(found, codes.analysis_category == found.category).select("code_key", "block_key")
    diagnoses = ref("store.diagnoses").semi_join(ref("work.comparison_sets"), "person_key").join(of_code, "code_key")
    return diagnoses.group_by("person_key", "block_key").aggregate(first_date=diagnoses.date.min())


@model(
    "work.comparison_events",
    stored=True,
    columns={
        "prevalence": "0 if the person has the block in the feature period; otherwise null.",
        "incidence": "0 if the block is new in the target period, -1 if the person had it before; otherwise null.",
        "later_incidence": "Days from the first stay of the target period to the block, if the person is still "
        "followed; -1 if they had it by the end of that stay; otherwise null.",
    },
)
def events() -> ir.Table:
    """When each matched person meets each block, for each measure."""
    first, cohort, persons = ref("work.comparison_onsets"), ref("phenotypes.cohort"), ref("work.comparison_persons")
    of_item = ref("phenotypes.items").join(ref("work.comparison_blocks"), "category").select("item_key", "block_key")
    items = (
        ref("work.phenotype_holdings").semi_join(ref("work.comparison_sets"), "person_key").join(of_item, "item_key")
    )
    held = items.group_by("person_key", "block_key").aggregate(in_features=items.in_features.any())
    joined = first.join(cohort, "person_key").join(persons, "person_key").left_join(held, ["person_key", "block_key"])
    day = days_between(cohort.first_target_stay, first.first_date)
    had = held.in_features | (first.first_date < cohort.target_start)
    return joined.select(
        first.person_key,
        first.block_key,
        prevalence=ibis.cases((held.in_features, 0)).cast("int32"),
        incidence=ibis.cases((had, -1), (held.in_features.notnull(), 0)).cast("int32"),
        later_incidence=ibis.cases((day <= 0, -1), (day <= persons.observed_days, day)).cast("int32"),
    )


@model("work.comparison_follow_up")
def follow_up() -> ir.Table:
    """The matched persons, with how long each is followed."""
    joined = ref("work.comparison_sets").join(ref("work.comparison_persons"), "person_key")
    return joined.select("index_code", "arm", "place", "person_key", "observed_days", "followed_days", "died")


@model(
    "work.comparison_arm_totals",
    stored=True,
    columns={
        "persons": "Matched persons of the arm.",
        "observed": "Those whose diagnoses are known after their first stay of the target period.",
        "observed_days": "The days for which they are.",
        "followed": "Those who are followed for death from that stay.",
        "followed_days": "The days for which they are.",
        "deaths": "Those who died in that time.",
    },
)
def arm_totals() -> ir.Table:
    """The persons and days at risk in each arm."""
    found = ref("work.comparison_follow_up")
    observed, followed = found.observed_days > 0, found.followed_days >= 0
    return found.group_by("index_code", "arm").aggregate(
        persons=found.count(),
        observed=found.count(where=observed),
        observed_days=found.observed_days.sum(where=observed).cast("int64"),
        followed=found.count(where=followed),
        followed_days=found.followed_days.sum(where=followed).cast("int64"),
        deaths=found.count(where=followed & found.died),
    )


@model(
    "work.comparison_block_totals",
    stored=True,
    columns={
        "prevalent": "Persons with the block in the feature period.",
        "had": "Persons with the block before the target period.",
        "incident": "Persons who first have it in the target period.",
        "had_by_stay": "Observed persons with the block by the end of their first stay of the target period.",
        "later": "Persons who first have it after that stay.",
        "days_lost": "Observed days on which a person already had the block.",
    },
)
def block_totals() -> ir.Table:
    """The cases of each block in each arm."""
    found = ref("work.comparison_follow_up").join(ref("work.comparison_events"), "person_key")
    day, observed = found.later_incidence, found.observed_days > 0
    return found.group_by("index_code", "arm", "block_key").aggregate(
        prevalent=found.prevalence.count(),
        had=found.incidence.count(where=found.incidence < 0),
        incident=found.incidence.count(where=found.incidence == 0),
        had_by_stay=day.count(where=observed & (day < 0)),
        later=day.count(where=day > 0),
        days_lost=(found.observed_days - ibis.greatest(day, 0)).sum(where=observed & day.notnull()).cast("int64"),
    )


@model(
    "phenotypes.comparison",
    stored=True,
    columns={
        "measure": MEASURE,
        "outcome": OUTCOME,
        "title": OUTCOME_TITLE,
        "cluster": "The arm's phenotype; null for controls.",
        "persons": "Matched persons of the arm who are at risk: for incidence, those still free of the outcome.",
        "cases": "Those of them who have the outcome.",
        "share": "Cases over persons.",
        "person_years": "Time at risk, for later_incidence and mortality.",
        "rate": "Cases per 1,000 person-years.",
    },
)
def comparison() -> ir.Table:
    """Prevalence, incidence and mortality in each matched arm, for the outcomes that any arm has."""
    arms, counts = ref("work.comparison_arm_totals"), ref("work.comparison_block_totals")
    names = ref("work.comparison_blocks").select("block_key", outcome="block", title="block_title").distinct()
    grid = arms.cross_join(names).left_join(counts, ["index_code", "arm", "block_key"])
    grid = grid.select(
        *arms.columns, "outcome", "title", **{name: grid[name].fill_null(0) for name in counts.columns[3:]}
    ).alias("arms_by_block")
    deaths = arms.mutate(outcome=ibis.literal("death"), title=ibis.literal("Death from any cause"))
    untimed = ibis.null("int64")

    def rows(table: ir.Table, measure: str, persons: ir.Value, cases: ir.Value, days: ir.Value) -> ir.Table:
        return table.select(
            "index_code",
            ibis.literal(measure).name("measure"),
            "outcome",
            "title",
            "arm",
            persons=persons,
            cases=cases,
            days=days,
        )

    found = ibis.union(
        rows(grid, "prevalence", grid.persons, grid.prevalent, untimed),
        rows(grid, "incidence", grid.persons - grid.had, grid.incident, untimed),
        rows(
            grid, "later_incidence", grid.observed - grid.had_by_stay, grid.later, grid.observed_days - grid.days_lost
        ),
        rows(deaths, "mortality", deaths.followed, deaths.deaths, deaths.followed_days),
    ).alias("measured")
    seen = found.filter(found.cases.max().over(group_by=[found.index_code, found.measure, found.outcome]) > 0)
    joined = seen.alias("with_cases").left_join(
        ref("phenotypes.groups").select("index_code", "arm", "cluster"), ["index_code", "arm"]
    )
    years = joined.days / 365.25
    return joined.select(
        *found.columns[:5],
        "cluster",
        "persons",
        "cases",
        share=joined.cases / joined.persons.nullif(0),
        person_years=years,
        rate=1000 * joined.cases / years.nullif(0),
    )
