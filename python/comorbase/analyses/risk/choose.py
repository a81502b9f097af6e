"""Decide what each family of features measures. What depends on the data looks only at the first training windows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import ibis
import ibis.expr.types as ir

from comorbase.analyses.cohorts.events import spelled
from comorbase.analyses.risk.settings import Risk
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError, did_you_mean
from comorbase.models.risk import features as features_sql

MIN_SHARE, MIN_PERSONS = 0.01, 10
MOST_KINDS, MOST_LEVELS = 10, 20
ATC_LENGTHS = {1: 1, 2: 3, 3: 4, 4: 5, 5: 7}
ZERO, MISSING = 0.0, None


class Item(NamedTuple):
    name: str | None
    detail: str | None
    features: Mapping[str, tuple[str, float | None]]
    """By measure: the feature's name, and its value for an instance with no row."""


def write_list(ctx: Context[Risk], family: str, items: Iterable[Item]) -> None:
    rows, seen = [], Counter[str]()
    for number, item in enumerate(items):
        for measure, (feature, absent) in item.features.items():
            seen[feature] += 1
            feature += f" #{seen[feature]}" if seen[feature] > 1 else ""
            place = {"item": number, "name": item.name, "detail": item.detail, "measure": measure}
            rows.append(place | {"feature": feature, "absent": absent})
    ctx.write(f"work.risk_{family}_list", rows)


def _usage(ctx: Context[Risk], rows: ir.Table, *keys: str) -> list[tuple[Any, ...]]:
    """The values of these keys with their numbers of persons, the commonest first."""
    counts = ctx.scratch("usage", rows.group_by(*keys).aggregate(persons=rows.person_key.nunique()))
    return ctx.rows(counts.drop_null().order_by(ibis.desc("persons"), *keys))


def least_persons(ctx: Context[Risk]) -> float:
    [(persons,)] = ctx.rows("SELECT count(DISTINCT person_key) FROM work.risk_first_windows")
    return max(MIN_PERSONS, MIN_SHARE * persons)


def _commonest(ctx: Context[Risk], events: ir.Table, most: int, *keys: str) -> list[tuple[Any, ...]]:
    rows, floor = features_sql.during(events, ctx.table("work.risk_first_windows")), least_persons(ctx)
    return sorted(tuple(values) for *values, persons in _usage(ctx, rows, *keys)[:most] if persons >= floor)


def _note_none(ctx: Context[Risk], family: str) -> None:
    if getattr(ctx.settings, family) and ctx.rows(f"SELECT 1 FROM store.{family} LIMIT 1"):
        ctx.note(
            "risk",
            f"No {family} are features, since none is common in the training persons' first observation. "
            f"Name them with {family} = [...], or start later.",
        )


@step("risk.choose_demographics", reads="settings.risk_cohort", writes="work.risk_demographics_list")
def choose_demographics(ctx: Context[Risk]) -> None:
    [(built_in,)] = ctx.rows("SELECT built_in FROM settings.risk_cohort")
    names = {"age": "age", "female": "female", "years": "years with diabetes" if built_in else "years since entry"}
    write_list(ctx, "demographics", [Item(None, None, {measure: (name, MISSING) for measure, name in names.items()})])


def _drugs(ctx: Context[Risk]) -> list[tuple[str, str | None, str | None]]:
    return ctx.rows(ctx.scratch("known", features_sql.named_drugs().select("drug", "atc", "name").distinct()))


def _in_group(group: str, atc: str | None, name: str | None) -> bool:
    return (atc or "").startswith(group.upper()) or (name or "").casefold() == group.casefold()


@step(
    "risk.choose_drugs",
    reads="work.risk_first_windows store.drugs",
    writes="work.risk_drugs_list",
    keys="drugs drug_level",
    portable=True,
)
def choose_drugs(ctx: Context[Risk]) -> None:
    groups, length = ctx.settings.drugs, ATC_LENGTHS[ctx.settings.drug_level]
    if isinstance(groups, int):
        drugs = features_sql.named_drugs()
        drugs = drugs.mutate(group=drugs.atc.left(length).fill_null(drugs.drug))
        groups = [group for (group,) in _commonest(ctx, drugs, groups, "group")]
        if not groups:
            _note_none(ctx, "drugs")
    else:
        known = [(atc, name) for _, atc, name in _drugs(ctx)]
        for wanted in (group for group in groups if not any(_in_group(group, *drug) for drug in known)):
            names = {text for atc, name in known for text in (atc and atc[:length], name) if text}
            raise UserError(
                f'{ctx.study.path.name}: [risk] drugs names "{wanted}", but no drug in the data has that name, or an '
                f"ATC code that starts so.{did_you_mean(wanted, names)}"
            )
    write_list(ctx, "drugs", (Item(name, None, {"purchases": (f"drug {name}", ZERO)}) for name in groups))


@step("risk.find_drugs", reads="work.risk_drugs_list store.drugs", writes="work.risk_drug_codes", portable=True)
def find_drugs(ctx: Context[Risk]) -> None:
    groups = ctx.rows("SELECT item, name FROM work.risk_drugs_list")
    known = _drugs(ctx) if groups else []
    held = {(item, drug) for item, group in groups for drug, atc, name in known if _in_group(group, atc, name)}
    ctx.write("work.risk_drug_codes", [{"item": item, "drug": drug} for item, drug in sorted(held)])


@step(
    "risk.choose_contacts", reads="work.risk_first_windows store.stays", writes="work.risk_contacts_list", portable=True
)
def choose_contacts(ctx: Context[Risk]) -> None:
    kinds = _commonest(ctx, features_sql.dated_stays(), MOST_KINDS, "kind")
    every = {
        "stays": ("stays", ZERO),
        "nights": ("nights in hospital", ZERO),
        "days_since": ("days since the last stay", MISSING),
    }
    each = [Item(kind, None, {"stays": (f"stays: {kind}", ZERO)}) for (kind,) in kinds]
    write_list(ctx, "contacts", [Item(None, None, every), *each])


@step(
    "risk.choose_labs",
    reads="work.risk_first_windows store.labs",
    writes="work.risk_labs_list",
    keys="labs",
    portable=True,
)
def choose_labs(ctx: Context[Risk]) -> None:
    wanted, labs = ctx.settings.labs, ctx.table("store.labs")
    if isinstance(wanted, int):
        series = _commonest(ctx, labs, wanted, "test", "unit")
        if not series:
            _note_none(ctx, "labs")
    else:
        known = sorted(ctx.rows(ctx.scratch("known", labs.select("test", "unit").distinct())))
        tests = spelled(ctx, wanted, sorted({test for test, _ in known}), "[risk] labs", "test")
        series = [(test, unit) for test, unit in known if test in tests]

    def item(test: str, unit: str) -> Item:
        name = f"lab {test} ({unit})" if unit else f"lab {test}"
        absent = {"level": MISSING, "trend": MISSING, "count": ZERO}
        return Item(test, unit, {measure: (f"{name}: {measure}", value) for measure, value in absent.items()})

    write_list(ctx, "labs", (item(*pair) for pair in series))


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


@step(
    "risk.choose_columns",
    reads="work.risk_first_windows work.risk_column_inputs",
    writes="work.risk_columns_list",
    portable=True,
)
def choose_columns(ctx: Context[Risk]) -> None:
    names = [name for (name,) in ctx.rows("SELECT DISTINCT name FROM work.risk_column_inputs ORDER BY name")]
    if not names:
        return
    rows = features_sql.latest_inputs(ctx.table("work.risk_first_windows"))
    usage: dict[str, dict[str, int]] = defaultdict(dict)
    for name, text, persons in _usage(ctx, rows, "name", "text"):
        usage[name][text] = persons
    items, floor = [], least_persons(ctx)
    for name in names:
        words = [text for text in usage[name] if not _is_number(text)]
        if usage[name] and not words:
            items.append(Item(name, None, {"value": (f"column {name}", MISSING)}))
            continue
        if len(usage[name]) - len(words) > MOST_LEVELS and len(words) <= MOST_LEVELS:
            raise UserError(
                f'{ctx.study.path.name}: [risk] the column {name} holds numbers, but also "{words[0]}". Make it '
                "numbers with a decimal point, or empty where it is missing."
            )
        levels = sorted(text for text, persons in list(usage[name].items())[:MOST_LEVELS] if persons >= floor)
        items += [Item(name, level, {"value": (f"column {name} = {level}", ZERO)}) for level in levels]
        if not levels:
            ctx.note("risk", f"The column {name} is no feature: it is not numbers, and has no common value.")
    write_list(ctx, "columns", items)
