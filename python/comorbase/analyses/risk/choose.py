"""Decide what each family of features measures. What depends on the data looks only at the first training windows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import ibis
import ibis.expr.types as ir

from comorbase.analyses.codes.members import members
from comorbase.analyses.cohorts.events import spelled
from comorbase.analyses.risk.settings import Risk
from comorbase.codes.indices import builtin_index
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


def _write(ctx: Context[Risk], family: str, items: Iterable[Item]) -> None:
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


def _floor(ctx: Context[Risk]) -> float:
    [(persons,)] = ctx.rows("SELECT count(DISTINCT person_key) FROM work.risk_first_windows")
    return max(MIN_PERSONS, MIN_SHARE * persons)


def _commonest(ctx: Context[Risk], events: ir.Table, most: int, *keys: str) -> list[tuple[Any, ...]]:
    rows, floor = features_sql.during(events, ctx.table("work.risk_first_windows")), _floor(ctx)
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
    _write(ctx, "demographics", [Item(None, None, {measure: (name, MISSING) for measure, name in names.items()})])


@step(
    "risk.choose_conditions",
    reads="store.codes",
    writes="work.risk_conditions_list work.risk_condition_codes",
    keys="conditions study.codes",
)
def choose_conditions(ctx: Context[Risk]) -> None:
    risk = ctx.settings
    charlson, elixhauser = (
        {f"{index}.{c.name}": f"{index.title()}: {c.title}" for c in builtin_index(index).conditions}
        for index in ("charlson", "elixhauser")
    )
    titles = charlson | elixhauser
    named = [spec for name in risk.conditions for spec in (elixhauser if name == "elixhauser" else [name])]
    codes = {spec: {m.code_key for m in members(ctx, spec, "[risk] conditions")} for spec in [*charlson, *named]}
    lists = [("charlson", "Charlson: any condition", set().union(*(codes[spec] for spec in charlson)))]
    lists += [(spec, titles.get(spec, f"diagnosis {spec}"), keys) for spec, keys in codes.items()]
    _write(ctx, "conditions", (Item(spec, None, {"present": (title, ZERO)}) for spec, title, _ in lists))
    rows = [{"item": item, "code_key": key} for item, (*_, keys) in enumerate(lists) for key in keys]
    ctx.write("work.risk_condition_codes", rows)


@step(
    "risk.choose_drugs",
    reads="work.risk_first_windows store.drugs",
    writes="work.risk_drugs_list work.risk_drug_codes",
    keys="drugs drug_level",
    portable=True,
)
def choose_drugs(ctx: Context[Risk]) -> None:
    risk = ctx.settings
    drugs = features_sql.named_drugs()
    drugs = drugs.mutate(group=drugs.atc.left(ATC_LENGTHS[risk.drug_level]).fill_null(drugs.drug))
    known = ctx.rows(ctx.scratch("known", drugs.select("drug", "group", "atc", "name").distinct()))
    groups: dict[str, set[str]] = {}
    if isinstance(risk.drugs, int):
        for (chosen,) in _commonest(ctx, drugs, risk.drugs, "group"):
            groups[chosen] = {drug for drug, group, *_ in known if group == chosen}
        if not groups:
            _note_none(ctx, "drugs")
    for wanted in risk.drugs if isinstance(risk.drugs, list) else []:
        groups[wanted] = {
            drug
            for drug, _, atc, name in known
            if (atc or "").startswith(wanted.upper()) or (name or "").casefold() == wanted.casefold()
        }
        if not groups[wanted]:
            advice = did_you_mean(wanted, {text for _, group, _, name in known for text in (group, name) if text})
            raise UserError(
                f'{ctx.study.path.name}: [risk] drugs names "{wanted}", but no drug in the data has that name, or an '
                f"ATC code that starts so.{advice}"
            )
    _write(ctx, "drugs", (Item(name, None, {"purchases": (f"drug {name}", ZERO)}) for name in groups))
    rows = [{"item": item, "drug": drug} for item, held in enumerate(groups.values()) for drug in held]
    ctx.write("work.risk_drug_codes", rows)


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
    _write(ctx, "contacts", [Item(None, None, every), *each])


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

    _write(ctx, "labs", (item(*pair) for pair in series))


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
    items, floor = [], _floor(ctx)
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
    _write(ctx, "columns", items)
