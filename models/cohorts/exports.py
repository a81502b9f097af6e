"""The cohorts' tables as disclosure control reads them."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.exports import to_protect

CURVE = ["cohort", "outcome", "stratum"]
COMMENTS = {
    "variable": "What the stratum is formed by.",
    "event_persons": "Persons with an event, so far where the row is a day's.",
    "death_persons": "Persons who die before one.",
    "persons_at_risk": "Persons at risk on the day; null where each has one entry.",
    "last_day": "The day on which the person's last entry ends.",
    "first_event": "The first day on which one ends in the outcome.",
    "cohort_persons": "Persons in the cohort.",
    "unusual": "Persons whose score is not the median. A mean of 0.02 among 100 would say that two have a point.",
    "stratum_persons": "Persons in the stratum.",
    "followed_persons": "Persons followed.",
    "without": "The stratum's entries that are not in the row's category.",
    "rest": "In the other strata, the fewer of those in the row's category and those not in it.",
    "whole": "The cohort's entries, where the row counts a part of them.",
    "divided_by": "What divides the cohort into this row and its like; null if they do not add up.",
}


@model("work.cohort_plain_strata", columns={"stratum": "The entry's sex, region or age group."})
def plain_strata() -> ir.Table:
    """The strata of a warehouse that does not list them: they are by sex, region or age group."""
    bands = ref("cohorts.rates").filter(_.stratum.re_search("^age [0-9]")).select(band=_.stratum).distinct()
    bands = bands.mutate(youngest=_.band.re_extract("[0-9]+", 0).cast("int32"))
    rows = ref("cohorts.members").anti_join(ref("cohorts.strata"), "entry_key")
    rows = rows.join(ref("store.persons").select("person_key", "region"), "person_key")
    rows = rows.asof_join(bands, rows.age >= bands.youngest)
    known = [f"{name} " + rows[name].fill_null("unknown") for name in ("sex", "region")]
    return rows.select("entry_key", stratum=ibis.array([*known, rows.band.fill_null("age unknown")]).unnest())


@model("work.cohort_repeated_exits")
def repeated_exits() -> ir.Table:
    """The entries behind each rate and curve of the cohorts that a person can enter several times."""
    members, repeated = ref("cohorts.members"), ref("cohorts.rates").filter(_.entries > _.persons).cohort
    strata = ibis.union(
        members.select("entry_key", stratum=ibis.literal("all")),
        ref("cohorts.strata").select("entry_key", "stratum"),
        ref("work.cohort_plain_strata"),
    )
    rows = ref("cohorts.outcomes").filter(_.days.notnull(), _.cohort.isin(repeated))
    rows = rows.join(members.select("entry_key", "person_key"), "entry_key").join(strata, "entry_key")
    return rows.select("cohort", "outcome", "person_key", "days", "status", "stratum")


def _with_variable(view: str) -> ir.Table:
    rows, names = ref(view), ref("cohorts.strata").select("cohort", "stratum", "variable").distinct()
    named = rows.left_join(names, ["cohort", "stratum"])
    return named.select(rows, variable=names.variable.fill_null(rows.stratum.split(" ")[0])).view()


@model("work.export_cohorts_rates", columns=COMMENTS)
def rates() -> ir.Table:
    """The rates, with the persons behind their events and deaths."""
    counts = {f"{end}_persons": _.person_key.nunique(where=_.status == end) for end in ("event", "death")}
    rows = _with_variable("cohorts.rates")
    rows = rows.left_join(ref("work.cohort_repeated_exits").group_by(CURVE).agg(**counts), CURVE).select(rows, *counts)
    return rows.mutate(
        event_persons=_.event_persons.fill_null(_.events), death_persons=_.death_persons.fill_null(_.deaths)
    )


@model("work.cohort_repeated_persons", columns=COMMENTS)
def repeated_persons() -> ir.Table:
    """The persons behind each curve of the cohorts that a person can enter several times."""
    rows = ref("work.cohort_repeated_exits").group_by(*CURVE, "person_key")
    return rows.agg(last_day=_.days.max(), first_event=_.days.min(where=_.status == "event"))


@model("work.cohort_repeated_days", columns=COMMENTS)
def repeated_days() -> ir.Table:
    """Those persons on each day of a curve or a risk."""
    persons, zero, one = ref("work.cohort_repeated_persons"), ibis.literal(0), ibis.literal(1)
    asked = (ref(f"cohorts.{view}").semi_join(persons, CURVE) for view in ("survival", "incidence", "risks"))
    rows = ibis.union(
        persons.select(*CURVE, days=_.last_day, gone=one, had=zero),
        persons.filter(_.first_event.notnull()).select(*CURVE, days=_.first_event, gone=zero, had=one),
        *(t.select(*CURVE, days=_.days.cast(persons.last_day.type()), gone=zero, had=zero) for t in asked),
    )
    rows = rows.group_by(*CURVE, "days").agg(gone=_.gone.sum(), had=_.had.sum())
    since, until = (ibis.cumulative_window(group_by=CURVE, order_by=key) for key in (ibis.desc("days"), "days"))
    return rows.select(*CURVE, "days", persons_at_risk=_.gone.sum().over(since), event_persons=_.had.sum().over(until))


def _curve(view: str) -> None:
    def build() -> ir.Table:
        rows = _with_variable(view)
        joined = rows.left_join(ref("work.cohort_repeated_days"), [*CURVE, "days"])
        return joined.select(rows, "persons_at_risk", "event_persons")

    to_protect(view, "The rows, with the persons behind them.", build, **COMMENTS)


for name in ("survival", "incidence", "risks"):
    _curve(f"cohorts.{name}")


@model("work.cohort_unusual_scores", columns=COMMENTS)
def unusual_scores() -> ir.Table:
    """How many persons differ from each median score of Table 1."""
    medians = ref("cohorts.table1").select("cohort", "section", "median").distinct()
    rows = ref("indices.scores").join(ref("indices.settings"), ["cohort", "index_name"])
    rows = rows.join(medians, ["cohort", rows.index_title == medians.section, rows.score != medians["median"]])
    return rows.group_by(*medians.columns).agg(unusual=_.person_id.nunique())


@model("work.export_cohorts_table1", columns=COMMENTS)
def table1() -> ir.Table:
    """Table 1, with the persons behind it and the rows that add up."""
    t, keys = ref("cohorts.table1"), ["cohort", "section", "median"]
    t = t.left_join(ref("work.cohort_unusual_scores"), keys).select(t, "unusual")
    is_score = t["mean"].notnull() & t.definition.notnull()
    overlapping = t.level.isnull() | (t.section == "Covariates") | (t.characteristic == "Condition")
    return t.mutate(
        cohort_persons=t.persons.max().over(group_by="cohort"),
        unusual=t.unusual.fill_null(is_score.ifelse(0, t.persons)),
        whole=t.level.isnull().ifelse(ibis.null(), t.cohort_entries),
        divided_by=overlapping.ifelse(ibis.null(), t.section + t.characteristic),
    )


@model("work.cohort_unusual_in_strata", columns=COMMENTS)
def unusual_in_strata() -> ir.Table:
    """How many persons of each stratum differ from its median scores."""
    medians = ref("cohorts.table1_strata").select("cohort", "stratum", "section", "median").distinct()
    rows = ref("indices.scores").join(ref("indices.settings"), ["cohort", "index_name"])
    rows = rows.join(ref("cohorts.strata"), ["cohort", "entry_key"])
    differs = [rows.index_title == medians.section, rows.score != medians["median"]]
    return (
        rows.join(medians, ["cohort", "stratum", *differs])
        .group_by(*medians.columns)
        .agg(unusual=_.person_id.nunique())
    )


@model("work.cohort_strata_cells", columns=COMMENTS)
def strata_cells() -> ir.Table:
    """Table 1 by stratum, with the persons behind it and the rows that add up."""
    t, keys = ref("cohorts.table1_strata"), ["cohort", "stratum", "section", "median"]
    t = t.left_join(ref("work.cohort_unusual_in_strata"), keys).select(t, "unusual")
    overlapping = t.level.isnull() | (t.section == "Covariates") | (t.characteristic == "Condition")
    return t.mutate(
        stratum_persons=t.persons.max().over(group_by=["cohort", "stratum"]),
        unusual=t.unusual.fill_null((t["mean"].notnull() & (t.characteristic == "Score")).ifelse(0, t.persons)),
        whole=t.level.isnull().ifelse(ibis.null(), t.stratum_entries),
        divided_by=overlapping.ifelse(ibis.null(), t.section + t.characteristic),
        without=t.level.isnull().ifelse(t.entries, t.stratum_entries - t.entries),
    )


@model("work.export_cohorts_table1_strata", columns=COMMENTS)
def table1_strata() -> ir.Table:
    """The same, with the persons of the rest, on whom a standardised difference also depends."""
    t = ref("work.cohort_strata_cells")
    row = ibis.window(group_by=["cohort", "variable", "position"])
    rest = (t[name].sum().over(row) - t[name] for name in ("unusual", "without"))
    return t.mutate(rest=ibis.least(*rest))


@model("work.export_cohorts_variants", columns=COMMENTS)
def variants() -> ir.Table:
    """The variants, with the persons behind their events."""
    rows, rates = ref("cohorts.variants"), ref("work.export_cohorts_rates").filter(_.stratum == "all")
    joined = rows.left_join(rates, ["cohort", "outcome"])
    return joined.select(rows, event_persons=rates.event_persons, followed_persons=rates.persons)
