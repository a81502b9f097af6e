"""The instances that the risk models learn from, their split by person, and their labels."""

import ibis
import ibis.expr.types as ir

from comorbase.analyses.risk.settings import Risk
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.expressions import add_days, draw

OUTCOME = "VARCHAR The outcome's name."
DATES = ["observation_start", "observation_end", "target_start", "target_end"]
RULES = [
    "In the cohort at the observation's end",
    "Covered during the observation",
    "Alive at the target window's start",
    "Covered during the target window, or until a death in it",
    "On their split's side of the test date",
]

declare_settings(
    "settings.risk_split",
    "One row on how persons are split.",
    Risk,
    "test_from",
    seed="INTEGER The study's seed.",
    train_below="VARCHAR Persons whose draw lies below this are for training.",
    validation_below="VARCHAR Other persons whose draw lies below this are for validation.",
    late_entrants="BOOLEAN Whether the test persons are those whose first window ends on or after test_from.",
)

declare(
    "settings.risk_outcomes",
    "The outcomes of the risk models.",
    outcome=OUTCOME,
    definition="VARCHAR What counts as the outcome.",
    is_death="BOOLEAN Whether the outcome is death, which may be known for longer than diagnoses.",
    has_history="BOOLEAN Whether an earlier record makes a later one a repeat; not so for stays and death.",
    outcome_free="BOOLEAN Whether instances with an earlier record of the outcome are left out.",
)

declare(
    "work.risk_outcome_events",
    "The days on which each outcome is recorded, for everyone who ever enters the cohort.",
    outcome=OUTCOME,
    person_key="INTEGER The person's number in this build.",
    date="DATE Day of the event.",
)


@model("work.risk_person_splits", columns={"split": "train, validation or test. A person is in one only."})
def person_splits() -> ir.Table:
    """The split of each person in the cohort, from a hash of the seed and their id."""
    members = ref("work.risk_members")
    rows = members.group_by("person_key").aggregate(first_end=members.observation_end.min())
    rows = rows.join(ref("store.persons").select("person_key", "person_id"), "person_key")
    rows = rows.cross_join(ref("settings.risk_split"))
    lot = draw(rows.seed, rows.person_id, "risk")
    split = ibis.cases(
        (rows.late_entrants & (rows.first_end >= rows.test_from), "test"),
        (lot < rows.train_below, "train"),
        (lot < rows.validation_below, "validation"),
        else_="test",
    )
    return rows.select("person_key", split=split)


@model(
    "work.risk_horizon",
    columns={
        "records_to": "Last day on which anyone's events are recorded; null for a shifted calendar.",
        "deaths_to": "Last day on which anyone is known to live; null for a shifted calendar.",
    },
)
def horizon() -> ir.Table:
    """Where the data end. A window that runs past it would keep only those who die in it, so it keeps nobody."""
    persons, source = ref("store.persons"), ref("store.source")
    ends = persons.aggregate(
        last_record=persons.observed_to.max(), last_alive=persons.followed_to.max(where=persons.death_date.isnull())
    )
    ends = ends.cross_join(source)
    known, records_to = ends.calendar != "shifted", ends.data_end.fill_null(ends.last_record)
    return ends.select(
        records_to=known.ifelse(records_to, ibis.null()),
        deaths_to=known.ifelse(ends.last_alive.fill_null(records_to), ibis.null()),
    )


@model(
    "work.risk_coverage",
    columns={
        "from_start": "Whether the person is covered from the observation's start.",
        "to_end": "Whether the person is covered up to the observation's end, or up to their death.",
        "alive": "Whether the person is alive at the target window's start.",
        "covered": "Whether an event on any day of the target window would be recorded, while the person lived.",
        "followed": "Whether a death on any day of the target window would be known.",
    },
)
def coverage() -> ir.Table:
    """The cohort's windows, with what the data cover of each."""
    rows = ref("work.risk_members").join(ref("store.persons"), "person_key").cross_join(ref("work.risk_horizon"))

    def reaches(last_day: ir.DateValue, end: ir.DateValue) -> ir.BooleanValue:
        return (add_days(last_day, 1) >= end) | (last_day >= rows.death_date).fill_null(False)

    def complete(last_day: ir.DateValue, horizon: ir.DateValue) -> ir.BooleanValue:
        return reaches(last_day, rows.target_end) & (add_days(horizon, 1) >= rows.target_end).fill_null(True)

    return rows.select(
        *["person_key", "person_id", "number", *DATES, "since"],
        from_start=rows.observed_from <= rows.observation_start,
        to_end=reaches(rows.observed_to, rows.observation_end),
        alive=(rows.death_date >= rows.target_start).fill_null(True),
        covered=complete(rows.observed_to, rows.records_to).fill_null(False),
        followed=complete(rows.followed_to, rows.deaths_to).fill_null(False),
    )


@model(
    "work.risk_candidates",
    columns={"passed": "How many of the first four rules of risk.attrition the window passes, in their order."},
)
def candidates() -> ir.Table:
    """The cohort's windows, with how far each gets towards being an instance."""
    outcomes = ref("settings.risk_outcomes")
    rows = ref("work.risk_coverage").cross_join(ref("settings.risk_windows").select("anchor").distinct())
    rows = rows.cross_join(outcomes.aggregate(predicts_death=outcomes.is_death.any()))
    observed = (rows.from_start | (rows.anchor != "calendar")) & rows.to_end
    passed = ibis.cases(
        (~observed.fill_null(False), 1),
        (~rows.alive, 2),
        (rows.covered | (rows.followed & rows.predicts_death), 4),
        else_=3,
    )
    return rows.select("person_key", "person_id", "number", *DATES, "since", "covered", "followed", passed=passed)


@model(
    "work.risk_instances",
    stored=True,
    portable=True,
    columns={"instance_key": "The instance's number, from 0 in the order of person and observation end."},
)
def keyed_instances() -> ir.Table:
    """The complete windows, numbered."""
    rows = ref("work.risk_candidates")
    rows = rows.filter(rows.passed == 4).drop("passed")
    key = ibis.row_number().over(order_by=["person_key", "observation_end"])
    return rows.select(key.cast("int32").name("instance_key"), *rows.columns)


@model("work.risk_splits", stored=True, portable=True)
def splits() -> ir.Table:
    """The split of each instance. A split by time leaves out the instances on the wrong side of its date."""
    rows = ref("work.risk_instances").join(ref("work.risk_person_splits"), "person_key")
    rows = rows.cross_join(ref("settings.risk_split"))
    fits = rows.test_from.isnull() | ((rows.split == "test") == (rows.observation_end >= rows.test_from))
    return rows.filter(fits).select("instance_key", "split")


@model("risk.instances")
def instances() -> ir.Table:
    """One row for each person and window: an observation, a buffer, and the target window. Windows are half-open."""
    rows = ref("work.risk_instances").join(ref("work.risk_splits"), "instance_key")
    return rows.select("person_id", *DATES, "split", "number")


@model(
    "risk.attrition",
    stored=True,
    columns={
        "step": "The rule's place, from 1.",
        "rule": "What a window must meet to become an instance.",
        "persons": "Persons with a window that meets this rule and the earlier ones.",
        "instances": "Windows that meet this rule and the earlier ones.",
    },
)
def attrition() -> ir.Table:
    """How many persons and windows each rule leaves."""
    rows = ref("work.risk_candidates")
    kept = ref("work.risk_instances").join(ref("work.risk_splits"), "instance_key")
    left = [*(rows.filter(rows.passed >= step) for step in range(1, len(RULES))), kept]
    counts = ibis.union(
        *(
            table.aggregate(persons=table.person_key.nunique(), instances=table.count()).mutate(
                step=ibis.literal(step, "int32"), rule=ibis.literal(rule)
            )
            for step, (rule, table) in enumerate(zip(RULES, left, strict=True), 1)
        )
    )
    return (
        counts.alias("rules")
        .cross_join(ref("settings.risk_cohort"))
        .select("cohort", "step", "rule", "persons", "instances")
    )


@model(
    "work.risk_all_labels",
    columns={
        "label": "1 if the outcome is recorded in the target window, else 0, also after a death without it.",
        "prior_outcome": "Whether the outcome was recorded before the observation's end. Never so for stays and death.",
    },
)
def all_labels() -> ir.Table:
    """The label of each instance for each outcome that its target window is covered for."""
    instances = ref("work.risk_instances")
    events = ref("work.risk_outcome_events").join(instances, "person_key")
    seen = events.group_by("outcome", "instance_key").aggregate(
        hit=((events.date >= events.target_start) & (events.date < events.target_end)).any(),
        earlier=(events.date < events.observation_end).any(),
    )
    rows = instances.join(ref("work.risk_splits"), "instance_key").cross_join(ref("settings.risk_outcomes"))
    rows = rows.filter(rows.is_death.ifelse(rows.followed, rows.covered)).left_join(seen, ["outcome", "instance_key"])
    return rows.select(
        *["outcome", "instance_key", "person_key", "split", "outcome_free"],
        label=rows.hit.fill_null(False).cast("int8"),
        prior_outcome=rows.has_history & rows.earlier.fill_null(False),
    )


@model("work.risk_labels", stored=True, portable=True)
def keyed_labels() -> ir.Table:
    """The labels of the instances that each outcome's models are for."""
    rows = ref("work.risk_all_labels")
    return rows.filter(~(rows.outcome_free & rows.prior_outcome)).drop("outcome_free")


@model("risk.labels", columns={"used": "Whether the outcome's models are fitted, tuned or tested on the instance."})
def labels() -> ir.Table:
    """Whether each outcome is recorded in each instance's target window, and whether it was before."""
    people = ref("work.risk_instances").select("instance_key", "person_id", "observation_end")
    rows = ref("work.risk_all_labels").join(people, "instance_key")
    return rows.select(
        *["outcome", "person_id", "observation_end", "split", "label", "prior_outcome"],
        used=~(rows.outcome_free & rows.prior_outcome),
    )


@model(
    "risk.splits",
    stored=True,
    columns={
        "persons": "Persons in the split that the outcome's models are for.",
        "event_persons": "Those with the outcome in a target window.",
        "other_persons": "Those with a target window without the outcome.",
        "instances": "Their instances.",
        "events": "Their instances with the outcome.",
        "event_rate": "Events over instances.",
    },
)
def split_sizes() -> ir.Table:
    """The size of each split for each outcome."""
    rows = ref("work.risk_labels")
    return rows.group_by("outcome", "split").aggregate(
        persons=rows.person_key.nunique(),
        event_persons=rows.person_key.nunique(where=rows.label == 1),
        other_persons=rows.person_key.nunique(where=rows.label == 0),
        instances=rows.count(),
        events=rows.label.sum(),
        event_rate=rows.label.sum() / rows.count(),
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

declare("work.risk_targets", "The outcomes that have enough events for a model.", outcome=OUTCOME)
