"""What the property tests compare: a view's exact rows beside what leaves of them. Nothing here names a view."""

from dataclasses import replace

import numpy as np
import pandas as pd

from comorbase.disclosure import rules
from comorbase.disclosure.declarations import declarations
from comorbase.disclosure.filter import worked
from comorbase.disclosure.reading import exact_rows
from comorbase.disclosure.rounding import P_LEVELS
from comorbase.modeling.catalog import catalog
from comorbase.study.export import Export

SETTINGS = Export()
EXPORTED = sorted(view for view, declared in declarations().items() if isinstance(declared, rules.Protection))
Z = 1.96


def sheet_of(con, view):
    return worked(exact_rows(con, view, SETTINGS), declarations()[view], SETTINGS)


def stated_rounding(sheet, rule, name):
    """How far docs/export.md lets a number lie from the warehouse's. It is worked out apart from the filter.

    "About" a size is the nearest of 1, 2, 5, 10 and so on, which is at most 1.6 times that size.
    """
    exact, step = sheet.exact(name), SETTINGS.round_to
    two_digits = 0.05 * np.abs(exact)

    def half_of_about(size):
        return np.where((size > 0) & np.isfinite(size), np.maximum(0.8 * size, two_digits / 1000), two_digits)

    def of_count(count):
        nearest = np.where(sheet.exact(count) < 1.4 * sheet.fewest(count), step / 2, 0.8 * step * per_person(count))
        return np.maximum(nearest, (step - 1) * sheet.raised.get(count, 0))

    def per_person(count):
        return sheet.exact(count) / sheet.fewest(count)

    match rule:
        case rules.Count():
            return of_count(name)
        case rules.Rest():
            return step / 2 + sum(2 * of_count(other) for other in rules.names(rule.beside))
        case rules.Time():
            return exact / sheet.exact(rule.followed) * (of_count(rule.followed) + step / 2 * per_person(rule.followed))
        case rules.Estimate():
            value, lower, upper = map(sheet.exact, rule.names)
            worth = step * np.abs(value - rule.start) / sheet.fewest(rule.events)
            if isinstance(rule, rules.Ratio):
                return half_of_about(exact * np.minimum(np.fmax(np.log(upper / lower) / (4 * Z), worth / value), 0.4))
            bound = half_of_about(np.fmax((upper - lower) / (4 * Z), worth))
            return sheet.by(bound, rule.keys).cummax().to_numpy() if hasattr(rule, "keys") else bound
        case rules.Mean():
            sd = sheet.exact(rule.sd) if isinstance(rule.sd, str) else rule.sd or np.abs(exact)
            whole = isinstance(rule, rules.Quantile) or name == rule.sd
            bound = half_of_about(sd / np.sqrt(sheet.fewest(rule.needs)) / (1 if whole else 2))
            if name == rule.sd:
                bound = np.maximum(bound, half_of_about(exact * np.minimum(16 / sheet.fewest(rule.needs), 0.25)))
            return np.maximum(bound, getattr(rule, "unit", 0) / 2)
        case rules.Figure():
            return 5 * 10.0**-rule.digits * np.abs(exact)


def far_from_the_warehouse(con, view):
    """The columns in which a value leaves that is neither hidden nor within its stated rounding."""
    whole, protection, faults, so_far = sheet_of(con, view), declarations()[view], {}, []
    for rule in protection.rules:
        so_far += rule.names
        sheet = replace(whole, persons={name: whole.persons[name] for name in so_far if name in whole.persons})
        for place, name in enumerate(rule.names):
            shown = sheet.listed & ~sheet.hidden[name]
            if isinstance(rule, rules.Order | rules.Reason) or name not in sheet.rows:
                continue
            if isinstance(rule, rules.Label):
                wrong = sheet.shown[name].astype("string").fillna("") != _text(sheet.rows[name].convert_dtypes())
            elif isinstance(rule, rules.Derived):
                # On exact counts, the formula must give the warehouse's figure. So it differs only by their rounding.
                found = rule.formula(_as_floats(sheet.rows))
                again = np.asarray(found[place] if len(rule.names) > 1 else found, float)
                wrong = ~np.isclose(again, sheet.exact(name), rtol=1e-3) & ~np.isnan(sheet.shown[name])
            elif isinstance(rule, rules.PValue):
                exact, left = sheet.exact(name), sheet.shown[name]
                wrong = np.any([(exact <= level) != (left <= level) for level in (0.001, 0.01, 0.05, 0.1, 1)], axis=0)
            else:
                exact, left = sheet.exact(name), sheet.shown[name]
                near = np.abs(left - exact) <= stated_rounding(sheet, rule, name) * 1.001 + 1e-12
                wrong = ~(near | (left == exact) | (np.isnan(left) & np.isnan(exact)))
            if (wrong := np.asarray(wrong) & shown).any():
                faults[name] = sheet.rows[wrong].assign(leaves=np.asarray(sheet.shown[name])[wrong]).iloc[0].to_dict()
    return faults | _changed_on_the_way(con, view, protection)


def _text(column):
    return column.astype("string").fillna("")


def _as_floats(rows):
    return rows.astype(dict.fromkeys(rows.select_dtypes("number"), "float64"))


def _changed_on_the_way(con, view, protection):
    """A work.export_ view may leave out rows and values, but gives no other estimate than the view itself."""
    prepared = f"work.export_{view.replace('.', '_')}"
    if view not in catalog() or prepared not in catalog():
        return {}
    own = {column.name: column.type for column in catalog()[view].columns}
    keys = [f'a."{key}" IS NOT DISTINCT FROM b."{key}"' for key in protection.keys if key in own]
    names = [name for name in protection.columns if own.get(name) in ("DOUBLE", "FLOAT", "REAL")]
    same = " AND ".join([*keys, *(f'(a."{name}" IS NULL OR a."{name}" = b."{name}")' for name in names)])
    found = con.execute(f"FROM {prepared} a ANTI JOIN {view} b ON {same} LIMIT 1").fetchall() if names else []
    return {prepared: found} if found else {}


def redraw(con, view):
    """The view as another random draw might give it: about half of its counts have one more, and its estimates move."""
    rows, protection, rng = exact_rows(con, view, SETTINGS), declarations()[view], np.random.default_rng(1)
    fixed = protection.keys + [rule.names[0] for rule in protection.rules if isinstance(rule, rules.Order)]
    for name in rows.select_dtypes("integer").columns.difference(fixed):
        rows[name] += rng.integers(2, size=len(rows), dtype="int8")
    for name in rows.select_dtypes("floating").columns.difference(fixed):
        rows[name] *= 0.97
    return worked(rows, protection, SETTINGS)


def told_apart(a, b, view, redrawn):
    """How the sheets of two registries, one person apart, differ by more than a step or a count that reaches 8.

    A view is `redrawn` if it follows from a random draw, such as a split or a clustering, which one more person changes
    all over. Its numbers may differ by a step more than the warehouse's do.
    """
    protection = declarations()[view]
    keys = protection.keys + [rule.names[0] for rule in protection.rules if isinstance(rule, rules.Order) and redrawn]
    pairs = _numbered(a, keys).merge(_numbered(b, keys), on="key", how="outer")
    alone = [(s, pairs[own][pairs[other].isna()].astype(int)) for s, own, other in [(a, *_SIDES), (b, *_SIDES[::-1])]]
    faults = {}
    for sheet, at in alone:
        if sheet.listed[at].any() and not redrawn and not _at_the_limit(sheet)[at[sheet.listed[at]]].all():
            faults["a row of its own"] = sheet.rows.iloc[at[sheet.listed[at]]].iloc[0].to_dict()
    i, j = (pairs.dropna()[side].to_numpy(int) for side in _SIDES)
    crossed = (_enough(a, protection)[:, i] != _enough(b, protection)[:, j]).any(axis=0)
    differences, both = {"listed": (a.listed[i] != b.listed[j]) & ~crossed}, a.listed[i] & b.listed[j]
    for rule in protection.rules:
        for name in rule.names:
            differences[f"{name} hidden"] = both & (a.hidden[name][i] != b.hidden[name][j]) & ~crossed
            if name in a.slack and not isinstance(rule, rules.PValue):
                step = 2 * np.maximum(a.slack[name][i], b.slack[name][j])
                moved = np.nan_to_num(np.abs(a.exact(name)[i] - b.exact(name)[j])) * redrawn
                differences[name] = both & (np.abs(a.shown[name][i] - b.shown[name][j]) > step * 1.001 + moved)
            elif isinstance(rule, rules.PValue) and not redrawn:
                levels = [np.searchsorted(P_LEVELS, s.shown[name][at]) for s, at in ((a, i), (b, j))]
                differences[name] = both & ~(a.hidden[name][i] | b.hidden[name][j]) & (np.abs(np.subtract(*levels)) > 1)
    for what, rows in differences.items():
        if rows.any():
            faults[what] = (int(rows.sum()), a.rows.iloc[i[rows][0]].to_dict(), b.rows.iloc[j[rows][0]].to_dict())
    return faults


_SIDES = ("at_x", "at_y")


def _numbered(sheet, keys):
    key = pd.Series([str(row) for row in sheet.rows[keys].astype("string").itertuples(index=False)], dtype="string")
    return pd.DataFrame({"key": key + key.groupby(key).cumcount().astype("string"), "at": range(len(key))})


def _counts(sheet):
    return [
        sheet.exact(name)
        for name in sheet.rows.select_dtypes("integer")
        if name not in sheet.shown or name in sheet.persons
    ]


def _at_the_limit(sheet):
    """For rows that a view has only from min_count persons on."""
    return np.any([sheet.few(""), *(count == SETTINGS.min_count for count in _counts(sheet))], axis=0)


def _enough(sheet, protection):
    """For each count that a rule of the view names, whether it has reached 8."""
    counts = [sheet.exact(name) for name in protection.listed] + list(sheet.persons.values())
    for rule in protection.rules:
        needs = [*rules.names(getattr(rule, "needs", None) or ""), *rules.names(getattr(rule, "events", ""))]
        counts += [sheet.exact(name) for name in needs + rules.names(getattr(rule, "followed", ""))]
        if isinstance(rule, rules.Quantile):
            counts.append(sheet.fewest(rule.needs) * rule.tail)
        if isinstance(rule, rules.Count) and rule.of:
            counts += [sheet.exact(rule.of) - sheet.exact(name) for name in rule.names]
    return np.array([np.zeros(len(sheet.rows)), *counts]) >= SETTINGS.min_count
