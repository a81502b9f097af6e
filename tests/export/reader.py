"""Work out hidden counts from an export by integer programming. It shares no code or declaration with the filter."""

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from export.exported import HIDDEN


class Reader:
    """Is told which hidden counts are small, and which sums hold exactly. Counts are named by tuples."""

    def __init__(self):
        self.exact, self.bounds, self.small, self.sums = {}, {}, {}, []

    def sees(self, key, exact, shown=None):
        """`shown` is the exported cell: a number, HIDDEN, or None if its row is not there. Returns the count's name."""
        key = self.unseen(key, exact)
        if shown is None or shown == HIDDEN:
            low, high = (8, np.inf) if exact >= 8 else (int(exact > 0 and shown is not None), 7)
            if 0 < exact < 8:
                self.small[key] = True
        else:
            low, high = max(float(shown) - 2, 0), float(shown) + 2 * (exact > 0)
        assert low <= exact <= high, (key, shown)
        self.bounds[key] = max(low, self.bounds[key][0]), min(high, self.bounds[key][1])
        return key

    def unseen(self, key, exact, bounds=(0, np.inf)):
        key = (*key, int(exact))
        self.exact[key] = exact
        self.bounds.setdefault(key, bounds)
        return key

    def adds(self, total, parts):
        """The parts equal the total, or else lie on the side of it that they truly do."""
        gap = self.exact[total] - sum(self.exact[part] for part in parts)
        self.sums.append((total, list(parts), -np.inf if gap < 0 else 0, np.inf if gap > 0 else 0))

    def narrows(self):
        """The small counts that have fewer than four possible values, each with its range."""
        keys, random = {key: n for n, key in enumerate(self.exact)}, np.random.default_rng(0)
        terms = [
            (n, keys[key], sign) for n, s in enumerate(self.sums) for key, sign in [(s[0], 1), *((p, -1) for p in s[1])]
        ]
        if not terms:
            return {}
        rows, columns, signs = zip(*terms, strict=True)
        matrix = sparse.csr_array((signs, (rows, columns)), shape=(len(self.sums), len(keys)))
        sums = optimize.LinearConstraint(matrix, [s[2] for s in self.sums], [s[3] for s in self.sums])
        bounds = optimize.Bounds(*np.array([self.bounds[key] for key in keys]).T)
        least = most = np.array(list(self.exact.values()), float)

        def stretch(counts):
            """Each solution is a whole set of tables that would be exported alike."""
            nonlocal least, most
            goal = np.zeros(len(keys))
            goal[counts] = random.choice([-1, 1], len(counts))
            for direction in (goal, -goal):
                found = optimize.milp(direction, constraints=sums, bounds=bounds, integrality=1).x.round()
                least, most = np.minimum(least, found), np.maximum(most, found)

        def still_narrow(counts):
            return counts[most[counts] - least[counts] < 3]

        counts = np.array([keys[key] for key in self.small], int)
        for share in (1, 1, 1, 0.5, 0.5, 0.5, 0.25, 0.25):
            if len(counts := still_narrow(counts)) > 4:
                stretch(counts[random.random(len(counts)) < share])
        for count in counts[:, None]:
            if still_narrow(count).size:
                stretch(count)
        return {list(keys)[n]: (least[n], most[n]) for n in still_narrow(counts)}


class Audit(Reader):
    """Reads an export's tables beside the warehouse's exact rows."""

    def __init__(self, con, tables):
        super().__init__()
        self.con, self.tables = con, tables

    def rows(self, view, keys, query=""):
        """The exact rows. Each has `shown`, the exported row's cells, or no cells if it was left out."""
        exact, keys = self.con.execute(query or f"FROM {view}").df(), keys.split()
        exported = {tuple(row[key] for key in keys): row for row in self.table(view).to_dict("records")}
        texts = exact[keys].convert_dtypes().astype("string").fillna("").itertuples(index=False, name=None)
        return list(exact.assign(shown=[exported.get(text, {}) for text in texts]).itertuples())

    def table(self, view):
        return self.tables.get(view, pd.DataFrame())

    def cell(self, key, row, column):
        return self.sees(key, getattr(row, column), row.shown.get(column))

    def curve(self, key, exact, shown, days):
        """The events up to each of these days, and in all. A few since the last day shown count as hidden."""
        told = dict(zip(shown.days.astype(int), shown.events.astype(int).cumsum(), strict=True)) if len(shown) else {}
        found, before = {}, self.sees((*key, "by"), 0, 0)
        for day in sorted({*days, *told, np.inf} - {0}):
            so_far = exact.events[exact.days <= day].sum()
            found[day] = self.sees((*key, "by"), so_far, told.get(day))
            self.adds(found[day], [before, self.sees((*key, "after", self.exact[before]), so_far - self.exact[before])])
            before = found[day] if day in told else before
        return found


def by(rows, keys):
    groups = {}
    for row in rows:
        groups.setdefault(tuple(getattr(row, key) for key in keys.split()), []).append(row)
    return groups.items()


def _curves(audit, view, keys, exact_view=""):
    """Each curve's keys, with its exact and its exported rows."""
    shown = audit.table(view)
    shown = dict(iter(shown.groupby(keys.split()))) if len(shown) else {}
    for key, exact in audit.con.execute(f"FROM {exact_view or view}").df().groupby(keys.split()):
        yield key, exact, shown.get(tuple(map(str, key)), pd.DataFrame())


def cohorts(audit):
    table1, levels = audit.rows("cohorts.table1", "cohort position"), {}
    for row in audit.rows("cohorts.attrition", "cohort step"):
        audit.cell((row.cohort, "all"), row, "persons")
    for column in ("entries", "persons"):
        for (cohort, section, name), rows in by(table1, "cohort section characteristic"):
            word = name.split()[0].lower() if section == "Demographics" else f"{section} {name}"
            cells = {row.level: (cohort, "all" if pd.isna(row.level) else f"{word} {row.level}") for row in rows}
            cells = {row.level: audit.cell(cells[row.level], row, column) for row in rows}
            levels |= {(column, *key[:2]): key for key in cells.values() if key[1] != "all" or name == "Entries"}
            if name in ("Age group", "Sex", "Region", "Year of entry", "Score group"):
                audit.adds(levels[column, cohort, "all"], cells.values())
    scores = """SELECT cohort, index_name, index_title, score, count(*) AS entries,
                       ['0 or less', '1-2', '3-4', '5+'][least(greatest(ceil(score / 2), 0), 3)::INT + 1] AS band
                FROM indices.scores JOIN indices.settings USING (cohort, index_name)
                WHERE score IS NOT NULL GROUP BY ALL"""
    distribution = audit.rows("indices.distribution", "cohort index_name score", scores)
    for (cohort, title, band), rows in by(distribution, "cohort index_title band"):
        cells = [audit.cell((cohort, title, row.score), row, "entries") for row in rows]
        audit.adds(levels["entries", cohort, f"{title} Score group {band}"], cells)

    def strata(cells):
        for variable in {name.split()[0] for name in cells} - {"all"}:
            audit.adds(cells["all"], [cell for name, cell in cells.items() if name.startswith(variable)])

    for (cohort, outcome), rows in by(audit.rows("cohorts.rates", "cohort outcome stratum"), "cohort outcome"):
        whom = {"entries": (), "persons": (), "events": (outcome, "by"), "deaths": (outcome, "deaths")}
        cells = {
            name: {row.stratum: audit.cell((cohort, row.stratum, *whom[name]), row, name) for row in rows}
            for name in whom
        }
        for column in cells.values():
            strata(column)
        for stratum, entries in cells["entries"].items():
            audit.adds(entries, [cells["events"][stratum], cells["deaths"][stratum]])
            audit.adds(levels["entries", cohort, stratum], [entries])
    for view in ("cohorts.survival", "cohorts.incidence", "cohorts.risks"):
        days, found = audit.table(view).get("days", pd.Series()).astype(int), {}
        for (cohort, outcome, stratum), exact, shown in _curves(
            audit, view, "cohort outcome stratum", "cohorts.incidence"
        ):
            own = (
                days[(audit.table(view).cohort == cohort) & (audit.table(view).outcome == outcome)] if len(days) else []
            )
            for day, count in audit.curve((cohort, stratum, outcome), exact, shown, own).items():
                found.setdefault((cohort, outcome, day), {})[stratum] = count
            if len(shown):
                audit.sees((cohort, stratum), exact.at_risk.max(), shown.at_risk.iloc[0])
        for cells in found.values():
            strata(cells)


def subgroups(audit):
    cluster = "index_code method cluster"
    everyone = {
        row.index_code: audit.cell((row.index_code,), row, "persons")
        for row in audit.rows("subgroups.diseases", "index_code")
    }
    described = set(audit.table("subgroups.cluster_demographics").get("index_code", []))

    def rows_of(view, keys):
        return [row for row in audit.rows(view, keys) if row.index_code in described]

    def key(row, *whom):
        return row.index_code, row.method, row.cluster, *whom

    def shares(rows, column, *whom):
        """Each method's clusters add up to the disease, or to less where the outliers have no row."""
        for (code, _), clusters in by(rows, "index_code method"):
            cells = [audit.cell(key(row, *whom), row, column) for row in clusters]
            totals.setdefault((code, *whom), set()).add(audit.unseen((code, *whom), sum(map(audit.exact.get, cells))))
            audit.adds((code, *whom, sum(map(audit.exact.get, cells))), cells)

    def margins(whole, size, rows):
        cells = [(row, audit.cell((*whole, f"age {row.age_band}", f"sex {row.sex}"), row, "persons")) for row in rows]
        for word, column in (("age", "age_band"), ("sex", "sex")):
            sides = []
            for level in {str(getattr(row, column)) for row in rows}:
                parts = [cell for row, cell in cells if str(getattr(row, column)) == level]
                sides.append(audit.unseen((*whole, f"{word} {level}"), sum(map(audit.exact.get, parts))))
                audit.adds(sides[-1], parts)
            audit.adds(size, sides)

    totals, summary = {}, audit.rows("subgroups.summary", cluster)
    sizes = {key(row): audit.cell(key(row), row, "persons") for row in summary}
    shares(summary, "persons")
    shares([row for row in summary if pd.notna(row.women)], "women", "sex F")
    for (code,), rows in by(audit.rows("subgroups.demographics", "index_code age_band sex"), "index_code"):
        margins((code,), everyone[code], rows)
    by_age = rows_of("subgroups.cluster_demographics", f"{cluster} age_band sex")
    for whole, rows in by(by_age, cluster):
        margins(whole, sizes[whole], rows)
    for (age, sex), rows in by(by_age, "age_band sex"):
        shares(rows, "persons", f"age {age}", f"sex {sex}")
    for method in ("vae", "lca"):
        nesting = rows_of("subgroups.nesting", "index_code vae_cluster lca_cluster")
        for (code, number), rows in by(nesting, f"index_code {method}_cluster"):
            cells = [audit.cell((code, "both", row.vae_cluster, row.lca_cluster), row, "persons") for row in rows]
            audit.adds(sizes[code, method, number], cells)
    for row in audit.rows("subgroups.features", "index_code feature"):
        totals[row.index_code, row.feature] = {audit.cell((row.index_code, row.feature), row, "persons")}
    for (variable,), rows in by(rows_of("subgroups.contingency", f"{cluster} variable"), "variable"):
        shares(rows, "cluster_with", variable)
        for row in rows:
            if {row.shown.get("cluster_with"), row.shown.get("rest_with")}.isdisjoint({None, HIDDEN, "10"}):
                holders = int(row.shown["cluster_with"]) + int(row.shown["rest_with"])
                totals[row.index_code, variable].add(
                    audit.sees((row.index_code, variable), row.cluster_with + row.rest_with, holders)
                )
    mortality = rows_of("subgroups.mortality", cluster)
    shares(mortality, "persons")
    shares(mortality, "deaths", "index", "by")
    for (origin,), rows in by(rows_of("subgroups.hazards", f"{cluster} origin"), "origin"):
        shares(rows, "persons")
        shares(rows, "deaths", origin, "by")
    for whole, exact, shown in _curves(audit, "subgroups.survival", f"{cluster} origin"):
        if whole[0] in described:
            audit.curve(whole, exact, shown, [])
    for counts in totals.values():
        for count in sorted(counts)[:-1]:
            audit.adds(max(counts), [count])


def risk(audit):
    tests = {}
    for row in audit.rows("risk.metrics", "outcome model"):
        for column in ("persons", "instances", "event_persons", "events"):
            tests[row.outcome, column] = audit.cell((row.outcome, "event" in column), row, column)
    groups = "outcome model attribute group_name"
    for (outcome, _, attribute), rows in by(audit.rows("risk.group_calibration", groups), "outcome model attribute"):
        for column in ("persons", "instances", "event_persons", "events"):
            cells = [audit.cell((outcome, attribute, row.group_name, "event" in column), row, column) for row in rows]
            audit.adds(tests[outcome, column], cells)
    stated = {
        (row.outcome, row.model): row for row in audit.rows("risk.decision_curve", "outcome model step") if row.stated
    }
    confusion = audit.rows("risk.confusion", groups, "FROM risk.confusion WHERE stated")
    for (outcome, model, attribute), rows in by(confusion, "outcome model attribute"):
        columns = {
            "true_positives": [],
            "false_negatives": [],
            "true_positive_persons": [],
            "false_negative_persons": [],
        }
        for row in rows:
            for column, cells in columns.items():
                cells.append(audit.cell((outcome, model, attribute, row.group_name, column[:10]), row, column))
            events = audit.unseen((outcome, attribute, row.group_name, True), row.true_positives + row.false_negatives)
            audit.adds(events, [columns["true_positives"][-1], columns["false_negatives"][-1]])
        hits = audit.cell((outcome, model, "hits"), stated[outcome, model], "true_positives")
        audit.adds(hits, columns["true_positives"])
    for (outcome, model, feature), rows in by(
        audit.rows("risk.dependence", "outcome model feature bin"), "outcome model feature"
    ):
        if any(row.shown for row in rows):
            for column in ("instances", "persons"):
                cells = [audit.cell((outcome, model, feature, row.bin), row, column) for row in rows]
                audit.adds(tests[outcome, column], cells)
