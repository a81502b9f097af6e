"""Prevalence, incidence and mortality in the arms of the matched sets."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.phenotypes.comparison_groups import ARM
from comorbase.models.phenotypes.groups import INDEX_CODE
from comorbase.models.shared.expressions import days_between

MEASURE = (
    "prevalence (in the feature period), incidence (first ever in the target period), later_incidence (first ever "
    "from the start of the target period to the end of follow-up) or mortality (in the same time)."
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
    "stratified by set. 0 or infinite, with no limits, where one arm has all the cases.",
    lower="DOUBLE Lower 95% limit of the ratio.",
    upper="DOUBLE Upper 95% limit of the ratio.",
    p_value="DOUBLE Two-sided Mantel-Haenszel or log-rank test, stratified by set; exact (mid-p) where cases are few.",
    q_value="DOUBLE Benjamini-Hochberg, over all the contrasts of the index code and measure. A contrast counts with "
    "the greater of its p-values against 1 and against the bias.",
    descriptive="BOOLEAN True for prevalence: the phenotypes were made from these diagnoses, so it tests nothing.",
    bias="DOUBLE The ratio that the arms' different contact with hospitals could give by itself. For diagnoses it is "
    "the median ratio of the common blocks; for deaths it follows from how many of each arm come back.",
    withheld="VARCHAR Why there is no ratio, where the bias would decide it; otherwise null.",
    proportional_p="DOUBLE Test of proportional hazards. Below 0.01, one ratio misdescribes the follow-up.",
)

declare(
    "phenotypes.survival",
    "Kaplan-Meier curves of the matched arms, from the start of the target period.",
    index_code=INDEX_CODE,
    arm=f"VARCHAR {ARM}",
    days="INTEGER Days since then.",
    at_risk="BIGINT Persons alive and followed at the start of this day.",
    events="BIGINT Deaths on this day.",
    censored="BIGINT Persons whose follow-up ends alive on this day.",
    survival="DOUBLE Estimated share alive after this day.",
    lower="DOUBLE Lower 95% limit of survival.",
    upper="DOUBLE Upper 95% limit of survival.",
)


@model("work.comparison_blocks", columns={"block_key": "The block's number, from 0 by name."})
def blocks() -> ir.Table:
    """The block of each category, numbered. A category that lies in none is its own."""
    found = ref("work.phenotype_category_keys").left_join(ref("codes.categories"), "category")
    found = found.select(
        "category_key", block=found.block.coalesce(found.category), block_title=found.block_title.coalesce(found.title)
    )
    return found.mutate(block_key=ibis.dense_rank().over(order_by=found.block).cast("int32"))


@model(
    "work.comparison_events",
    stored=True,
    columns={
        "prevalence": "0 if the person has the block in the feature period; otherwise null.",
        "incidence": "0 if the block is new in the target period, -1 if the person had it before; otherwise null.",
        "later_incidence": "Days from the start of the target period to the block, if the person is still followed; "
        "-1 if they had it before; otherwise null.",
    },
)
def events() -> ir.Table:
    """When each matched person meets each block, for each measure. After a gap in coverage, nothing counts."""
    held = ref("work.phenotype_onsets").semi_join(ref("work.comparison_sets"), "person_key")
    held = held.join(ref("work.comparison_blocks"), "category_key")
    first = held.group_by("person_key", "block_key").aggregate(
        **{name: held[name].any() for name in ("in_features", "before_target", "is_new")}, day=held.first_date.min()
    )
    t = first.alias("first_of_block").join(ref("work.phenotype_persons"), "person_key")
    day = days_between(t.start, t.day)
    followed = day <= t.observed_days
    return t.select(
        "person_key",
        "block_key",
        prevalence=ibis.cases((t.in_features, 0)).cast("int32"),
        incidence=ibis.cases((t.before_target, -1), (t.is_new & followed.fill_null(True), 0)).cast("int32"),
        later_incidence=ibis.cases((t.before_target | (day < 0), -1), (followed, day)).cast("int32"),
    )


@model("work.comparison_follow_up")
def follow_up() -> ir.Table:
    """The matched persons, with how long each is followed."""
    joined = ref("work.comparison_sets").join(ref("work.phenotype_persons"), "person_key")
    days = ("returned_days", "observed_days", "followed_days")
    return joined.select("index_code", "arm", "place", "person_key", *days, "died")


@model(
    "work.comparison_arm_totals",
    stored=True,
    columns={
        "persons": "Matched persons of the arm.",
        "observed": "Those whose diagnoses are followed from the start of the target period.",
        "observed_days": "The days for which they are.",
        "followed": "Those who are followed for death from then.",
        "followed_days": "The days for which they are.",
        "deaths": "Those who died in that time.",
    },
)
def arm_totals() -> ir.Table:
    """The persons and days at risk in each arm."""
    found = ref("work.comparison_follow_up")
    observed, followed = found.observed_days >= 0, found.followed_days >= 0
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
        "observed_had": "Observed persons with the block before the target period.",
        "later": "Persons who first have it while they are followed.",
        "days_lost": "Observed days on which a person already had the block.",
    },
)
def block_totals() -> ir.Table:
    """The cases of each block in each arm."""
    found = ref("work.comparison_follow_up").join(ref("work.comparison_events"), "person_key")
    day, observed = found.later_incidence, found.observed_days >= 0
    return found.group_by("index_code", "arm", "block_key").aggregate(
        prevalent=found.prevalence.count(),
        had=found.incidence.count(where=found.incidence < 0),
        incident=found.incidence.count(where=found.incidence == 0),
        observed_had=day.count(where=observed & (day < 0)),
        later=day.count(where=day >= 0),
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
            grid, "later_incidence", grid.observed - grid.observed_had, grid.later, grid.observed_days - grid.days_lost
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
