"""What became of each row of the source, and what looks wrong in the rows that were kept."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.registry.cleaning import LIFE_RULES
from comorbase.models.shared.coverage import with_period
from comorbase.models.shared.expressions import days_between

SOURCE = "VARCHAR The input table: persons, stays, diagnoses and so on."
FILE = "VARCHAR The file, named from the source folder."
DATED = {"stays": "end_date", "diagnoses": "date", "procedures": "date", "labs": "date", "drugs": "date"}
JUMP_RATIO = 1.3
JUMP_DEVIATIONS = 4

declare(
    "work.ingest_counts",
    "Rows read and kept, by input table. What its query leaves out has a row of its own.",
    source=SOURCE,
    rows_read="BIGINT Rows read. A line of a wide file counts once for each code in it, and at least once.",
    rows_kept="BIGINT Rows that passed every rule.",
    records="BIGINT Rows in core: more than rows_kept where a cell held several codes.",
)

declare(
    "work.ingest_lots",
    "Digests of the cleaned rows, by which a refresh finds the persons whom a delivery touches.",
    lot="UBIGINT A group of persons, by a hash of their ids. An odd one is of stays whose rows name no person.",
    digest="UBIGINT A hash of the group's births, deaths, stays and events.",
)

declare(
    "work.ingest_troubled",
    "Those with a rejected or repaired row, whose rows are checked again after every delivery.",
    owner="UBIGINT A hash of the person's id or, if odd, of a stay's.",
)

declare(
    "quality.rules",
    "Rows rejected, dropped or repaired, by input table and rule.",
    source=SOURCE,
    action="VARCHAR rejected (faulty, and listed in quality.rejects), dropped (not wanted) or repaired (and kept).",
    rule="VARCHAR The reason.",
    rows="BIGINT Rows to which the rule applied.",
)

declare(
    "quality.rejects",
    "One row per rejected row of the source.",
    source=SOURCE,
    file=FILE,
    line="BIGINT Line of a text file, row of a sheet, or else the row's number from 1.",
    reason="VARCHAR Why the row was rejected.",
    raw="VARCHAR The row's mapped columns as JSON; null if it could be that of a person who has opted out.",
)

declare(
    "quality.files",
    "The files that were read.",
    source=SOURCE,
    file=FILE,
    rows="BIGINT Rows below the file's header.",
)

declare(
    "quality.columns",
    "Where each standard column was read from.",
    source=SOURCE,
    name="VARCHAR The standard column.",
    read_from="VARCHAR The source's column or columns; null where it has none, or the calendar has no use for it.",
)

declare(
    "quality.queries",
    "The SQL that gave each input table, where the study or a preset has some.",
    source=SOURCE,
    query="VARCHAR The query as it ran.",
)


@model(
    "quality.tables",
    columns={
        "rows_rejected": "Faulty rows, which quality.rejects lists.",
        "rows_dropped": "Rows left out by a named rule, which quality.rules counts.",
        "repairs": "Repairs made to kept rows. A row can have two: one to its code and one to its date or stay.",
    },
)
def tables() -> ir.Table:
    """One row per input table. Rows read equal rows kept plus rows rejected plus rows dropped."""
    parts, rules = ref("work.ingest_counts"), ref("quality.rules")
    counts = parts.group_by("source").aggregate(**{name: parts[name].sum() for name in parts.columns[1:]})
    actions = {"rows_rejected": "rejected", "rows_dropped": "dropped", "repairs": "repaired"}
    sums = {name: rules.rows.sum(where=rules.action == action) for name, action in actions.items()}
    t = counts.left_join(rules.group_by("source").aggregate(**sums), "source")
    names = ["rows_read", "rows_kept", *actions, "records"]
    return t.select("source", *(t[name].fill_null(0).cast("int64").name(name) for name in names))


@model("quality.repairs")
def repairs() -> ir.Table:
    """Kept rows that were repaired, by input table and repair."""
    rules = ref("quality.rules")
    return rules.filter(rules.action == "repaired").drop("action")


@model("quality.outside_life")
def outside_life() -> ir.Table:
    """Rows dated before birth or after death, and whether they were rejected or repaired."""
    rules = ref("quality.rules")
    return rules.filter(rules.rule.isin(LIFE_RULES))


@model(
    "quality.outside_coverage",
    columns={
        "source": SOURCE.removeprefix("VARCHAR "),
        "rows": "Kept rows dated outside their person's coverage.",
        "persons": "Persons who have such rows.",
    },
)
def outside_coverage() -> ir.Table:
    """Kept rows that are dated in no period of their person's coverage, by input table."""
    t = with_period(_dated_rows(), "day")
    t = t.filter(t.day.notnull(), t.observed_from.isnull())
    return t.group_by("source").aggregate(rows=t.count(), persons=t.person_key.nunique())


@model(
    "quality.unknown_codes",
    stored=True,
    portable=True,
    columns={"rows": "Diagnoses with the code.", "persons": "Persons with the code."},
)
def unknown_codes() -> ir.Table:
    """Well-formed diagnosis codes that their system does not have. They are kept."""
    codes = ref("store.codes")
    t = ref("store.diagnoses").inner_join(codes.filter(~codes.known), "code_key")
    return t.group_by("system", "code", "category").aggregate(rows=t.count(), persons=t.person_key.nunique())


def _dated_rows() -> ir.Table:
    stored = {source: ref(f"store.{source}") for source in DATED}
    return ibis.union(*(t.select("person_key", source=ibis.literal(s), day=t[DATED[s]]) for s, t in stored.items()))


@model(
    "work.quality_days",
    stored=True,
    portable=True,
    columns={"source": SOURCE.removeprefix("VARCHAR "), "day": "The day.", "rows": "Kept rows dated on the day."},
)
def days() -> ir.Table:
    """Kept rows by input table and day."""
    counts = []
    for source, column in DATED.items():
        t = ref(f"store.{source}")
        t = t.filter(t[column].notnull())
        counts.append(t.group_by(day=t[column]).aggregate(rows=t.count()).mutate(source=ibis.literal(source)))
    return ibis.union(*counts).select("source", "day", "rows")


@model(
    "work.quality_years",
    columns={
        "year": "The calendar year.",
        "rows": "Kept rows dated in the year. A stay counts on its last day.",
        "days": "Days of the year between the table's first and last date.",
    },
)
def filled_years() -> ir.Table:
    """Kept rows by input table and year, including years with none. Empty unless the calendar is shared."""
    t = ref("work.quality_days")
    t = t.filter(ref("store.source").calendar.max().as_scalar() == "shared")
    counts = t.group_by("source", year=t.day.year()).aggregate(rows=t.rows.sum())
    spans = t.group_by("source").aggregate(first_day=t.day.min(), last_day=t.day.max())
    spans = spans.mutate(year=ibis.range(spans.first_day.year(), spans.last_day.year() + 1).unnest().cast("int32"))
    y = spans.left_join(counts, ["source", "year"])
    first, last = ibis.greatest(y.first_day, ibis.date(y.year, 1, 1)), ibis.least(y.last_day, ibis.date(y.year, 12, 31))
    return y.select("source", "year", rows=y.rows.fill_null(0).cast("int64"), days=days_between(first, last) + 1)


@model(
    "quality.years",
    columns={
        "change": "Relative change in rows per day since the year before.",
        "jump": "Whether rows per day rose or fell by a factor of over 1.3, and by over 4 standard errors.",
    },
)
def years() -> ir.Table:
    """Kept rows by input table and year, with sudden changes marked. Empty unless the calendar is shared."""
    t = ref("work.quality_years")
    before = ibis.window(group_by="source", order_by="year")
    t = t.mutate(rows_before=t.rows.lag().over(before), days_before=t.days.lag().over(before))
    rate, rate_before = t.rows / t.days, t.rows_before / t.days_before
    error = ((t.rows + t.rows_before) / (t.days * t.days_before)).sqrt()
    large = ibis.greatest(rate, rate_before) > JUMP_RATIO * ibis.least(rate, rate_before)
    jump = (large & ((rate - rate_before).abs() > JUMP_DEVIATIONS * error)).fill_null(False)
    return t.select("source", "year", "rows", "days", change=rate / rate_before.nullif(0) - 1, jump=jump)
