"""The cleaned registry, on integer keys. Ingest fills these tables and every analysis reads them."""

import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref

PERSON_KEY = "INTEGER The person's number in this build, from 0 in the order of person_id. Not stable."
STAY_KEY = "BIGINT The stay's number in this build: unique, but with gaps. Not stable."

declare(
    "store.source",
    "One row on what the source holds.",
    calendar="VARCHAR shared, shifted, order or none.",
    data_start="DATE First day that the registry covers, where the study gives it.",
    data_end="DATE Last day that the registry covers, where the study gives it.",
    has_roles="BOOLEAN Whether diagnoses are marked as primary or secondary.",
    analysis_system="VARCHAR The one code system of analysis_category; null for mixed systems with no crosswalk.",
    coverage_given="BOOLEAN Whether the source says when coverage ends. If not, it ends at the last record.",
)

declare(
    "store.persons",
    "One row per person. The dates are null where the calendar is order or none.",
    person_key=PERSON_KEY,
    person_id="VARCHAR The person's id, exactly as given.",
    sex="VARCHAR F, M, or null where unknown.",
    birth_date="DATE Day of birth. Where only the year is known: 1 July, or the first record if earlier.",
    birth_year="INTEGER Year of birth.",
    death_date="DATE Day of death.",
    died="BOOLEAN Whether the person is known to have died, by a date or in a stay.",
    age="INTEGER Age in completed years at the first stay.",
    region="VARCHAR Region of residence.",
    observed_from="DATE First day on which the person's events would be recorded.",
    observed_to="DATE Last day on which the person's events would be recorded; at most the day of death.",
    followed_to="DATE Last day on which it is known whether the person lives; at most the day of death.",
)

declare(
    "store.coverage",
    "One row per unbroken period in which a person's events would be recorded. A person's periods never touch.",
    person_key=PERSON_KEY,
    observed_from="DATE First day of the period.",
    observed_to="DATE Last day of the period; at most the day of death.",
    followed_to="DATE Last day on which a death would be known: after observed_to only in a person's last period.",
)

declare(
    "store.stays",
    "One row per hospital stay or contact. A stay counts on its last day.",
    stay_key=STAY_KEY,
    person_key=PERSON_KEY,
    stay_id="VARCHAR The stay's id, exactly as given; null for a stay inferred from diagnoses.",
    start_date="DATE First day of the stay.",
    end_date="DATE Last day of the stay; never null where the calendar has dates.",
    sequence="INTEGER The stay's place among the person's stays, from 1.",
    kind="VARCHAR Kind of stay, as the source names it.",
    age="INTEGER Age in completed years at the stay, where the source gives it.",
    died="BOOLEAN Whether the stay ended in death.",
)

declare(
    "store.codes",
    "One row per distinct diagnosis code in the data.",
    code_key="INTEGER The code's number in this build. Not stable.",
    system="VARCHAR Code system: icd9 or icd10.",
    code="VARCHAR Diagnosis code in upper case with no dot.",
    category="VARCHAR The code's first three characters; four for an ICD-9 E code.",
    analysis_category="VARCHAR The category that phenotypes and subgroups use: after the crosswalk, if there is one.",
    known="BOOLEAN Whether the code system has this code.",
    title="VARCHAR What the code means.",
)

declare(
    "store.diagnoses",
    "One row per recorded diagnosis.",
    person_key=PERSON_KEY,
    stay_key=STAY_KEY,
    code_key="INTEGER The code's number in store.codes.",
    date="DATE Day of the diagnosis: its own date, or else the last day of its stay.",
    role="VARCHAR primary, secondary, or null where the source has no roles.",
    present_on_admission="BOOLEAN Whether the person had it on arrival; null where the source does not say.",
)

declare(
    "store.procedures",
    "One row per recorded procedure.",
    person_key=PERSON_KEY,
    stay_key=STAY_KEY,
    code="VARCHAR Procedure code in upper case with no dot.",
    date="DATE Day of the procedure: its own date, or else the last day of its stay.",
)

declare(
    "store.labs",
    "One row per numeric lab result.",
    person_key=PERSON_KEY,
    date="DATE Day of the sample.",
    test="VARCHAR Name of the test, with its specimen where the source gives one.",
    unit="VARCHAR Unit of the value; empty where none is given. Different units are never pooled.",
    value="DOUBLE The result.",
    comparator="VARCHAR <, <=, > or >= where the value is a limit; otherwise null.",
)

declare(
    "store.drugs",
    "One row per prescription or purchase.",
    person_key=PERSON_KEY,
    date="DATE Day of the prescription or purchase.",
    atc="VARCHAR ATC code in upper case.",
    name="VARCHAR Name of the drug.",
    days_supply="INTEGER For how many days it lasts; null where the source does not say.",
)


def _with_ids(rows: ir.Table, *columns: str) -> ir.Table:
    """A stored table's rows with the source's ids in front."""
    persons, stays = ref("store.persons"), ref("store.stays")
    t = rows.inner_join(persons.select("person_key", "person_id"), "person_key").select(*rows.columns, "person_id")
    in_stays = "stay_key" in t.columns
    if in_stays and "stay_id" not in t.columns:
        t = t.left_join(stays.select("stay_key", "stay_id"), "stay_key").select(*t.columns, "stay_id")
    keys = [column for column in ("person_key", "stay_key") if column in t.columns]
    return t.select("person_id", *(["stay_id"] if in_stays else []), *columns, *keys)


def core_view(table: str, extended: ir.Table | None = None) -> ir.Table:
    """A view of core, before a refresh adds the source's further columns. Labs and drugs that have some are stored
    again with them, in extended."""
    if table in ("labs", "drugs"):
        rows = ref(f"store.{table}") if extended is None else extended
        own = ["date", "test", "value", "unit", "comparator"] if table == "labs" else ref("store.drugs").columns[1:]
        further = [column for column in rows.columns if column not in ref(f"store.{table}").columns]
        return _with_ids(rows, *own, *further).select("person_id", *own, "person_key", *further)
    if table == "stays":
        stays = _with_ids(ref("store.stays"), "start_date", "end_date", "sequence", "kind", "age", "died")
        return stays.relocate("stay_id")
    persons = ref("store.persons")
    return persons.select(*persons.columns[1:], "person_key")


@model("core.diagnoses")
def diagnoses() -> ir.Table:
    """One row per recorded diagnosis."""
    t = _with_ids(ref("store.diagnoses"), "date", "role", "present_on_admission", "code_key")
    t = t.inner_join(ref("store.codes"), "code_key")
    described = ["system", "category", "title", "known", "person_key", "stay_key", "present_on_admission"]
    return t.select("person_id", "stay_id", "code", "date", "role", *described)


@model("core.procedures")
def procedures() -> ir.Table:
    """One row per recorded procedure."""
    return _with_ids(ref("store.procedures"), "code", "date")


@model("core.coverage")
def coverage() -> ir.Table:
    """One row per unbroken period in which a person's events would be recorded. A person's periods never touch."""
    return _with_ids(ref("store.coverage"), "observed_from", "observed_to", "followed_to")
