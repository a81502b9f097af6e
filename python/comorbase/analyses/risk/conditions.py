"""The diagnoses that are features: the Charlson conditions, the study's own lists, and every common category."""

from collections import defaultdict

from comorbase.analyses.codes.members import members
from comorbase.analyses.risk.choose import ZERO, Item, least_persons, write_list
from comorbase.analyses.risk.settings import Risk
from comorbase.codes.indices import builtin_index
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.risk import features as features_sql

CATEGORY, ANY_CHARLSON = "category", "charlson"
ALIKE = 0.8
"""A category is a list over again if they share a code, and this share of those who have either have both."""


def _titles(index: str) -> dict[str, str]:
    return {f"{index}.{c.name}": f"{index.title()}: {c.title}" for c in builtin_index(index).conditions}


def _codes(ctx: Context[Risk], name: str) -> frozenset[int]:
    specs = list(_titles("charlson")) if name == ANY_CHARLSON else [name]
    return frozenset(member.code_key for spec in specs for member in members(ctx, spec, "[risk] conditions"))


def _categories(ctx: Context[Risk]) -> dict[str, set[int]]:
    codes = defaultdict(set)
    for category, code_key in ctx.rows("SELECT category, code_key FROM work.code_categories ORDER BY ALL"):
        codes[category].add(code_key)
    return codes


def _common_categories(ctx: Context[Risk], lists: list[frozenset[int]]) -> list[str]:
    """The commonest categories in the training persons' first history, but for those that repeat an earlier feature."""
    categories = _categories(ctx)
    names, sets = list(categories), [*categories.values(), *lists]
    if not (names and ctx.settings.categories):
        return []
    ctx.scratch("code_sets", [{"item": item, "code_key": key} for item, held in enumerate(sets) for key in held])
    windows = features_sql.with_history(ctx.table("work.risk_first_windows"))
    found = features_sql.during(
        ctx.table("store.diagnoses").select("person_key", "date", "code_key"), windows, "history_start"
    )
    ctx.scratch("found", found.select("person_key", "code_key").distinct())
    ctx.scratch("holders", "SELECT DISTINCT item, person_key FROM found JOIN code_sets USING (code_key)")
    sizes = dict(ctx.rows("SELECT item, count(*) FROM holders GROUP BY item"))

    def alike(one: int, other: int) -> bool:
        small, large = sorted((sizes[one], sizes.get(other, 0)))
        if small < ALIKE * large or sets[one].isdisjoint(sets[other]):
            return False
        [(either,)] = ctx.rows("SELECT count(DISTINCT person_key) FROM holders WHERE item IN (?, ?)", [one, other])
        return bool(small + large - either >= ALIKE * either)

    floor, kept = least_persons(ctx), list(range(len(names), len(sets)))
    for item in sorted((n for n in range(len(names)) if sizes.get(n, 0) >= floor), key=lambda n: -sizes[n]):
        if not any(alike(item, other) for other in kept):
            kept.append(item)
    return sorted(names[item] for item in kept[len(lists) :][: ctx.settings.categories])


@step(
    "risk.choose_conditions",
    reads=[
        "store.codes store.diagnoses work.code_categories codes.categories",
        "work.risk_first_windows settings.risk_history",
    ],
    writes="work.risk_conditions_list",
    keys="conditions categories study.codes",
    portable=True,
)
def choose_conditions(ctx: Context[Risk]) -> None:
    charlson, elixhauser = _titles("charlson"), _titles("elixhauser")
    titles = charlson | elixhauser | {ANY_CHARLSON: "Charlson: any condition"}
    named = [spec for name in ctx.settings.conditions for spec in (elixhauser if name == "elixhauser" else [name])]
    lists: dict[str, frozenset[int]] = {}
    for name in [*charlson, *named, ANY_CHARLSON]:
        codes = _codes(ctx, name)
        if not codes or codes not in lists.values():  # the same codes under two names would share one importance
            lists[name] = codes
    items = [Item(name, None, {"present": (titles.get(name, f"diagnosis {name}"), ZERO)}) for name in lists]
    meanings = dict(ctx.rows("SELECT category, min(title) FROM codes.categories GROUP BY 1"))
    for name in _common_categories(ctx, [codes for name, codes in lists.items() if name != ANY_CHARLSON]):
        items.append(Item(name, CATEGORY, {"present": (f"category {name} {meanings.get(name) or ''}".strip(), ZERO)}))
    write_list(ctx, "conditions", items)


@step(
    "risk.find_conditions",
    reads="work.risk_conditions_list store.codes work.code_categories",
    writes="work.risk_condition_codes",
    keys="conditions study.codes",
)
def find_conditions(ctx: Context[Risk]) -> None:
    categories = _categories(ctx)
    rows = [
        {"item": item, "code_key": key}
        for item, name, detail in ctx.rows("SELECT item, name, detail FROM work.risk_conditions_list ORDER BY item")
        for key in sorted(categories[name] if detail == CATEGORY else _codes(ctx, name))
    ]
    ctx.write("work.risk_condition_codes", rows)
