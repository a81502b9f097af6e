"""The cohorts' tables as disclosure control reads them."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.exports import to_protect
from comorbase.udf.survival import CENSORED, COMPETING, EVENT

CURVE = ["cohort", "outcome", "stratum"]
COMMENTS = {
    "variable": "What the stratum is formed by.",
    "event_persons": "Persons with an event, where a person can enter several times.",
    "death_persons": "Persons who die before one, where a person can enter several times.",
    "is_whole": "Whether the other strata add up to this one.",
    "exit_persons": "Who leaves on the day, where a person can enter several times.",
    "exit_ways": "How each of them leaves: 0 censored, 1 by the event, 2 by a competing death.",
    "report_days": "The days on which the cohort's risks are reported.",
    "cohort_persons": "Persons in the cohort.",
    "unusual": "Persons whose score is not the median. A mean of 0.02 among 100 would say that two have a point.",
    "who": "Whom the row counts, in the words of the strata.",
    "divided_by": "What divides the cohort into this row and its like; null if they do not add up.",
    "stated_level": "The level, unless it is unknown.",
}


@model("work.cohort_repeated_exits")
def repeated_exits() -> ir.Table:
    """The entries behind each rate and curve of the cohorts that a person can enter several times."""
    rates, members = ref("cohorts.rates"), ref("cohorts.members").select("entry_key", "person_key", "sex", "age")
    bands = rates.filter(_.stratum.re_search("^age [0-9]")).select(band=_.stratum).distinct()
    bands = bands.mutate(youngest=_.band.re_extract("[0-9]+", 0).cast("int32"))
    repeated = rates.filter(_.entries > _.persons).cohort
    rows = ref("cohorts.outcomes").filter(_.days.notnull(), _.cohort.isin(repeated)).join(members, "entry_key")
    rows = rows.join(ref("store.persons").select("person_key", "region"), "person_key")
    rows = rows.asof_join(bands, rows.age >= bands.youngest)
    known = [f"{name} " + rows[name].fill_null("unknown") for name in ("sex", "region")]
    strata = ibis.array(["all", *known, rows.band.fill_null("age unknown")])
    return rows.select("cohort", "outcome", "person_key", "days", "status", stratum=strata.unnest())


def _rates() -> ir.Table:
    return ref("cohorts.rates").mutate(variable=_.stratum.split(" ")[0])


@model("work.export_cohorts_rates", columns=COMMENTS)
def rates() -> ir.Table:
    """The rates, with the persons behind their events and deaths."""
    counts = {f"{end}_persons": _.person_key.nunique(where=_.status == end) for end in ("event", "death")}
    rows = _rates()
    return rows.left_join(ref("work.cohort_repeated_exits").group_by(CURVE).agg(**counts), CURVE).select(rows, *counts)


def _curve(view: str, death: int) -> ir.Table:
    way = _.status.cases(("event", EVENT), ("death", death), else_=CENSORED).cast("int32")
    exits = ref("work.cohort_repeated_exits").group_by(*CURVE, "days")
    exits = exits.agg(exit_persons=_.person_key.collect(), exit_ways=way.collect())
    rows = ref(view).join(_rates().select(*CURVE, "variable", "persons"), CURVE).left_join(exits, [*CURVE, "days"])
    return rows.select(~ibis.selectors.endswith("_right"), is_whole=_.stratum == "all")


DOC = "The curves, with the persons behind them."
to_protect("cohorts.survival", DOC, lambda: _curve("cohorts.survival", CENSORED), **COMMENTS)
to_protect("cohorts.incidence", DOC, lambda: _curve("cohorts.incidence", COMPETING), **COMMENTS)


@model("work.export_cohorts_risks", columns=COMMENTS)
def risks() -> ir.Table:
    """The incidence curves, with the days on which to report them."""
    days = ref("cohorts.risks").group_by("cohort").agg(report_days=_.days.collect(distinct=True).sort())
    return ref("work.export_cohorts_incidence").join(days, "cohort")


@model("work.cohort_unusual_scores", columns=COMMENTS)
def unusual_scores() -> ir.Table:
    """How many persons differ from each median score of Table 1."""
    medians = ref("cohorts.table1").select("cohort", "section", "median").distinct()
    rows = ref("indices.scores").join(ref("indices.settings"), ["cohort", "index_name"])
    rows = rows.join(medians, ["cohort", rows.index_title == medians.section, rows.score != medians["median"]])
    return rows.group_by(*medians.columns).agg(unusual=_.person_id.nunique())


@model("work.export_cohorts_table1", columns=COMMENTS)
def table1() -> ir.Table:
    """Table 1, with whom each row counts."""
    t, keys = ref("cohorts.table1"), ["cohort", "section", "median"]
    t = t.left_join(ref("work.cohort_unusual_scores"), keys).select(t, "unusual")
    demographic = (t.section == "Demographics", t.characteristic.split(" ")[0].lower() + " " + t.level)
    other = t.section + " " + t.characteristic + " " + t.level
    overlapping = t.level.isnull() | (t.section == "Covariates") | (t.characteristic == "Condition")
    return t.mutate(
        cohort_persons=t.persons.max().over(group_by="cohort"),
        unusual=t.unusual.fill_null(0),
        who=ibis.cases((t.level.isnull(), "all"), demographic, else_=other),
        divided_by=overlapping.ifelse(ibis.null(), t.section + t.characteristic),
        stated_level=t.level.nullif("unknown"),
    )
