"""What became of each instance, how much it weighs, and how many are left for each outcome."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.shared.expressions import add_days, days_between

OUTCOME = "VARCHAR The outcome's name."
WEIGHT = "How many instances this one stands for: the inverse chance of staying covered so long, and 0 if censored."
RULES = [
    "In the cohort at the observation's end",
    "Covered during the observation",
    "Alive at the target window's start",
    "Covered until a target window that ends within the data",
    "On their split's side of the test date",
    "No earlier record of the outcome, where repeats do not count",
]

declare(
    "work.risk_weights",
    "The censoring weights that are not 1.",
    outcome=OUTCOME,
    instance_key="INTEGER The instance's number in work.risk_instances.",
    weight=f"DOUBLE {WEIGHT}",
)

declare(
    "work.risk_retention",
    "How well each outcome's target windows are followed.",
    outcome=OUTCOME,
    retained="DOUBLE The chance of staying covered to a window's end: among the test persons or the rest, if lower.",
)

declare(
    "risk.outcomes",
    "Each outcome: what its risk means, and why it has no model, if it has none.",
    outcome=OUTCOME,
    definition="VARCHAR What counts as the outcome.",
    meaning="VARCHAR What a risk is the probability of. Use these words when reporting it.",
    population="VARCHAR Who the models are for.",
    skipped="VARCHAR Why no model was fitted; null if one was.",
)

declare(
    "work.risk_obstacles",
    "The outcomes whose risk the data cannot tell.",
    outcome=OUTCOME,
    reason="VARCHAR Why, and what would mend it.",
)

declare("work.risk_targets", "The outcomes that have enough events for a model.", outcome=OUTCOME)


def _covered(rows: ir.Table) -> ir.BooleanValue:
    """Whether an instance can be followed for an outcome. To tell a repeat, its registers must hold the observation."""
    first = rows.has_history.ifelse(rows.observation_start, rows.target_start)
    outside = (first < rows.recorded_from) | (add_days(rows.target_end, -1) > rows.recorded_to)
    return rows.is_death.ifelse(rows.followed, rows.covered) & ~outside.fill_null(False)


@model(
    "work.risk_sightings",
    columns={
        "hit": "Day of the first record in the target window.",
        "next": "Day of the first record after the observation.",
        "earlier": "Whether there is a record before the observation's end.",
    },
)
def sightings() -> ir.Table:
    """The records of each outcome around each instance that has any."""
    events = ref("work.risk_outcome_events").join(ref("work.risk_instances"), "person_key")
    return events.group_by("outcome", "instance_key").aggregate(
        hit=events.date.min(where=(events.date >= events.target_start) & (events.date < events.target_end)),
        next=events.date.min(where=events.date >= events.observation_end),
        earlier=(events.date < events.observation_end).any(),
    )


@model(
    "work.risk_all_labels",
    stored=True,
    portable=True,
    columns={
        "label": "1 if the outcome is recorded in the target window, else 0: also after a death, or if censored.",
        "censored": "Whether coverage ends within the target window, before any outcome or death.",
        "days": "Days of the target window up to and including the outcome, the death or the end of coverage.",
        "clear_days": "Days after the observation that the person got through alive, covered and without the outcome.",
        "prior_outcome": "Whether the outcome was recorded before the observation's end. Never so for stays and death.",
        "used": "Whether the outcome's models are for the instance.",
    },
)
def all_labels() -> ir.Table:
    """What became of each instance, for each outcome that its target window is covered for."""
    rows = ref("work.risk_instances").join(ref("work.risk_splits"), "instance_key")
    rows = rows.cross_join(ref("settings.risk_outcomes"))
    rows = rows.filter(_covered(rows))
    rows = rows.left_join(ref("work.risk_sightings"), ["outcome", "instance_key"])
    last = ibis.least(rows.is_death.ifelse(rows.followed_to, rows.observed_to), add_days(rows.target_end, -1))
    rows = rows.select(
        *["outcome", "instance_key", "person_key", "split", "outcome_free", "hit", "next", "death_date"],
        *["observation_end", "target_start", "target_end"],
        last_day=last,
        prior_outcome=rows.has_history & rows.earlier.fill_null(False),
    ).alias("followed_up")
    label, died = ((day <= rows.last_day).fill_null(False) for day in (rows.hit, rows.death_date))
    after = add_days(rows.last_day, 1)
    stop = ibis.least(after, rows.next.fill_null(after), rows.death_date.fill_null(after))
    return rows.select(
        *["outcome", "instance_key", "person_key", "split", "prior_outcome"],
        label=label.cast("int8"),
        censored=~label & ~died & (after < rows.target_end),
        days=(days_between(rows.target_start, label.ifelse(rows.hit, rows.last_day)) + 1).cast("int32"),
        clear_days=days_between(rows.observation_end, stop).cast("int32"),
        used=~(rows.outcome_free & rows.prior_outcome),
    )


def _weighted(rows: ir.Table) -> ir.Table:
    joined = rows.left_join(ref("work.risk_weights"), ["outcome", "instance_key"])
    return joined.select(*rows.columns, weight=joined.weight.fill_null(1))


@model("work.risk_labels", stored=True, columns={"weight": WEIGHT})
def keyed_labels() -> ir.Table:
    """The labels and weights of the instances that each outcome's models are for."""
    return _weighted(ref("work.risk_all_labels").filter(_.used).drop("used"))


@model("risk.labels", columns={"weight": f"{WEIGHT} Null where it is not used."})
def labels() -> ir.Table:
    """Whether each outcome is recorded in each instance's target window, and whether it was before."""
    people = ref("work.risk_instances").select("instance_key", "person_id", "observation_end")
    rows = _weighted(ref("work.risk_all_labels")).join(people, "instance_key")
    return rows.select(
        *["outcome", "person_id", "observation_end", "split", "label", "prior_outcome", "used", "censored"],
        weight=rows.used.ifelse(rows.weight, ibis.null()),
    )


@model("work.risk_progress", columns={"passed": "How many of the rules of risk.attrition the window passes, in order."})
def progress() -> ir.Table:
    """The cohort's windows, with how far each gets for each outcome."""
    outcomes = ref("settings.risk_outcomes")
    early = ref("work.risk_candidates").filter(_.passed < 4).cross_join(outcomes)
    rows = ref("work.risk_instances").cross_join(outcomes)
    rows = rows.left_join(
        ref("work.risk_all_labels").select("outcome", "instance_key", "used"), ["outcome", "instance_key"]
    )
    passed = ibis.cases((rows.used, 6), (~rows.used, 5), (_covered(rows), 4), else_=3)
    return early.select("outcome", "person_key", "passed").union(rows.select("outcome", "person_key", passed=passed))


@model(
    "risk.attrition",
    stored=True,
    columns={
        "step": "The rule's place, from 1.",
        "rule": "What a window must meet to become an instance of the outcome's models.",
        "persons": "Persons with a window that meets this rule and the earlier ones.",
        "instances": "Windows that meet this rule and the earlier ones.",
    },
)
def attrition() -> ir.Table:
    """How many persons and windows each rule leaves, for each outcome."""
    rows = ref("work.risk_progress").group_by("outcome", "person_key", "passed").aggregate(windows=_.count())
    rows = rows.mutate(furthest=_.passed == _.passed.max().over(group_by=["outcome", "person_key"]))
    stopped = rows.group_by("outcome", "passed").aggregate(n=_.count(where=_.furthest), windows=_.windows.sum())
    rules = ref("settings.risk_outcomes").cross_join(ref("settings.risk_cohort"))
    rules = rules.select(
        "cohort", "outcome", step=ibis.array(range(1, len(RULES) + 1)).unnest(), rule=ibis.array(RULES).unnest()
    ).alias("rules")
    left = rules.left_join(stopped, ["outcome", stopped.passed >= rules.step])
    return left.group_by("cohort", "outcome", step=left.step.cast("int32"), rule=left.rule).aggregate(
        persons=left.n.sum().fill_null(0), instances=left.windows.sum().fill_null(0)
    )


@model(
    "risk.splits",
    stored=True,
    columns={
        "persons": "Persons in the split that the outcome's models are for.",
        "event_persons": "Those with the outcome in a target window.",
        "other_persons": "Those with a target window that ends without the outcome, and is not censored.",
        "censored_persons": "Those whose coverage ends within a target window.",
        "instances": "Their instances.",
        "events": "Their instances with the outcome.",
        "censored": "Their instances in which coverage ends before the outcome, a death or the window's end.",
        "event_rate": "The risk of the outcome, allowing for censoring. Null where the data cannot tell it.",
    },
)
def split_sizes() -> ir.Table:
    """The size of each split for each outcome."""
    rows = ref("work.risk_labels")
    sizes = rows.group_by("outcome", "split").aggregate(
        persons=rows.person_key.nunique(),
        event_persons=rows.person_key.nunique(where=rows.label == 1),
        other_persons=rows.person_key.nunique(where=(rows.label == 0) & ~rows.censored),
        censored_persons=rows.person_key.nunique(where=rows.censored),
        instances=rows.count(),
        events=rows.label.sum(),
        censored=rows.count(where=rows.censored),
        event_rate=(rows.label * rows.weight).sum() / rows.weight.sum().nullif(0),
    )
    rows = sizes.left_join(ref("work.risk_obstacles"), "outcome")
    known = rows.reason.isnull()
    return rows.select(*sizes.columns[:-1], event_rate=known.ifelse(rows.event_rate, ibis.null()))
