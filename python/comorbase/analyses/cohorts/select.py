"""Select each cohort: its view, its members and its attrition."""

import ibis
import ibis.expr.types as ir

from comorbase.analyses.cohorts import wording
from comorbase.analyses.cohorts.checks import DATED, check_calendar, outside_stays
from comorbase.analyses.cohorts.entry import entry_events
from comorbase.analyses.cohorts.events import distinct, stay_kinds, timed_events
from comorbase.analyses.cohorts.extent import Span, entry_span
from comorbase.analyses.cohorts.names import place, public, working
from comorbase.analyses.cohorts.plan import SELECTION_KEYS, with_rules
from comorbase.analyses.cohorts.settings import Cohort
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.cohorts import rules as rules_sql

_COMMENTS = {
    "episode_key": "The number in store.stays of the episode's last stay.",
    "episode_start": "First day of the episode.",
    "episode_end": "Last day of the episode.",
    "place": "The episode's place among the person's episodes, from 1.",
    "occurrence": "Which of the person's occurrences of the entry event this is, from 1.",
    "index_date": "Day of the entry event; null where the calendar is order or none.",
    "stay_key": "The stay's number in store.stays. For an entry: the last stay of its episode, null outside a stay.",
    "index_sequence": "The index stay's place among the person's stays.",
    "age": "Age in completed years at entry.",
    "days_covered_before": "Days from the start of the period of coverage, or of the registry's records if that is "
    "later, to the index date; null outside coverage.",
    "days_covered_after": "Days from the index date to the end of its period of coverage; null outside coverage.",
    "died_in_stay": "Whether the person died by the end of the index stay, or on the index day if there is no stay.",
}
_TREATMENT = {
    "episode": "The episode's place among the person's, from 1.",
    "first_day": "Day of its first purchase.",
    "last_purchase": "Day of its last purchase.",
    "last_day": "Last day on which a purchase would have continued it. This may lie after death or coverage.",
    "purchases": "Its purchases.",
}


@step(
    "cohorts.select",
    reads="store.source store.persons store.stays store.coverage work.extent work.registers",
    writes="cohorts.members cohorts.index_stays cohorts.attrition cohorts.covariates work.cohort_listed",
    keys=[
        SELECTION_KEYS,
        "covariates rules days_ahead complete_registers censor follow_up_end study.codes study.source.date_format",
    ],
    portable=True,
    adapt=with_rules,
)
def select(ctx: Context) -> None:
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    check_calendar(ctx.study, calendar)
    for done, (name, cohort) in enumerate(ctx.study.cohorts.items()):
        ctx.progress(done, len(ctx.study.cohorts), name)
        _select(ctx, name, cohort, calendar)


def _define(
    ctx: Context, name: str, query: ir.Table, doc: str, comments: dict[str, str], stored: bool = True
) -> ir.Table:
    columns = {column: text for column, text in (_COMMENTS | comments).items() if column in query.columns}
    return ctx.define(name, query, doc, columns, stored=stored)


def _select(ctx: Context, name: str, cohort: Cohort, calendar: str) -> None:
    dated = calendar in DATED
    found, episodes = entry_events(ctx, name, cohort.entry), None
    if cohort.merge_transfers:
        kinds = stay_kinds(ctx, cohort.merge_transfers, place(name, "merge_transfers"))
        query = rules_sql.episodes(found, kinds, cohort.transfer_gap_days)
        episodes = _define(
            ctx, working(name, "episodes"), query, "The episode of each stay, with transfers merged.", {}
        )

    if cohort.on_treatment:
        query, doc = rules_sql.treatment(found, cohort.on_treatment), f"Every episode of the drugs of {name}."
        found = rules_sql.treatment_starts(_define(ctx, public(name, "treatment"), query, doc, _TREATMENT))
    else:
        found = rules_sql.in_episodes(found, episodes, dated_by=cohort.dated_by)

    query, doc = rules_sql.entries(found, cohort.entry.occurrence, dated), f"{wording.entry(cohort, calendar)}."
    unplaced = outside_stays(cohort.entry) or any(record.procedure for record in cohort.entry.records)
    if dated and unplaced and cohort.index_stay is not False:
        days = _define(ctx, working(name, "entry_days"), query, doc, {})
        query = rules_sql.with_index_stay(days, episodes, index_stay_kinds(ctx, name, cohort))
    entries = _define(ctx, working(name, "entries"), query, doc, {})
    counts, comments = {}, {}
    for column, rule in cohort.rules.items():
        records = timed_events(ctx, rule, place(name, column, cohort.covariates))
        query = rules_sql.counts(entries, records, rule, episodes, calendar, cohort.dated_by)
        text = comments[column] = wording.counted(rule, calendar)
        counts[column] = _define(ctx, working(name, column), query, text, {"found": text})

    doc = f"Every entry event of {name}, kept or not, with all that the criteria ask about it."
    candidates = _define(ctx, public(name, "candidates"), rules_sql.candidates(entries, counts, dated), doc, comments)
    span = entry_span(ctx, cohort)
    criteria = rules_sql.criteria(candidates, cohort, dated, span.first, span.last)
    query = rules_sql.chosen(candidates, list(criteria.values()), cohort.keep)
    chosen = _define(ctx, public(name), query, f"The cohort {name}: one row per entry.", comments, stored=False)
    _write_members(ctx, name, cohort, chosen, episodes)
    _write_attrition(ctx, name, cohort, calendar, candidates, criteria, span)


def index_stay_kinds(ctx: Context, name: str, cohort: Cohort) -> list[str] | None:
    """The kinds for `rules.with_index_stay`."""
    if cohort.index_stay is None:
        return None
    if cohort.index_stay is True:
        return ["", *distinct(ctx, "store.stays", "kind")]
    return stay_kinds(ctx, cohort.index_stay, place(name, "index_stay")) or []


def _write_members(ctx: Context, name: str, cohort: Cohort, chosen: ir.Table, episodes: ir.Table | None) -> None:
    [(first_key,)] = ctx.rows("SELECT count(*) FROM cohorts.members")
    members = ctx.scratch(
        f"cohort_members_{list(ctx.study.cohorts).index(name)}", rules_sql.members(chosen, name, first_key)
    )
    ctx.write("cohorts.members", members.select(*ctx.table("cohorts.members").columns))
    ctx.write("cohorts.index_stays", rules_sql.index_stays(members, episodes))
    for number, (covariate, rule) in enumerate(cohort.covariates.items(), 1):
        present = members[f"covariate_{number}"] >= rule.min_count
        rows = members.select("cohort", "entry_key", "person_id", covariate=ibis.literal(covariate), present=present)
        ctx.write("cohorts.covariates", rows)


def _write_attrition(
    ctx: Context,
    name: str,
    cohort: Cohort,
    calendar: str,
    candidates: ir.Table,
    criteria: dict[str, ir.BooleanValue],
    span: Span,
) -> None:
    [(everyone,)] = ctx.rows("SELECT count(*) FROM store.persons")
    [left] = ctx.rows(rules_sql.attrition(candidates, list(criteria.values())))
    words = wording.criteria(cohort, calendar)
    words["registers"] = f"Index day and look-back within the period of the records of {span.names}"
    left_after = dict(zip(criteria, zip(left[1::2], left[3::2], strict=False), strict=True))
    if (entries := left_after.get("registers")) and (lost := entries[0] - entries[1]):
        ctx.note("cohorts", f"{name}: {span.why}, so {lost:,} entries cannot be judged and are left out. {span.remedy}")
    rules = [wording.entry(cohort, calendar), *(words[key] for key in criteria)]
    steps = [("All persons", everyone, None), *zip(rules, left[::2], left[1::2], strict=True)]
    if cohort.keep != "all":
        steps.append((f"Each person's {cohort.keep} such entry", steps[-1][1], steps[-1][1]))
    rows = [
        {"cohort": name, "step": step, "rule": rule, "persons": persons, "entries": entries}
        for step, (rule, persons, entries) in enumerate(steps)
    ]
    ctx.write("cohorts.attrition", rows)
    if emptied := [rule for rule, persons, _ in steps if not persons]:
        ctx.note("cohorts", f'The cohort {name} is empty: nobody is left after "{emptied[0]}". See cohorts.attrition.')
    for column, keys in {"age": {"min_age", "max_age"}, "sex": {"sex"}}.items():
        if keys & criteria.keys():
            [(unknown,)] = ctx.rows(candidates.aggregate(n=candidates.count(where=candidates[column].isnull())))
            if unknown:
                ctx.note("cohorts", f"{name}: entries of unknown {column} fail the criterion on it ({unknown:,}).")
