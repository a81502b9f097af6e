"""How a view of pairs that go together is drawn, and what may leave of it."""

from typing import Any

import numpy as np
import pandas as pd

from comorbase.charts import basic
from comorbase.charts.theme import Figure, titled
from comorbase.disclosure.rules import Count, Derived, Mean, Protection, PValue, Ratio, Rest
from comorbase.panels import Chart, Query, Rows, Table

MOST_PAIRS = 2000
_ADJUSTED = {"adjusted": "For age, sex and other diagnoses", "age_sex": "For age and sex"}


def _crude(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    both, only_a, only_b, neither = (rows[name] for name in ("persons_both", "only_a", "only_b", "neither"))
    a, b, everyone = both + only_a, both + only_b, both + only_a + only_b + neither
    phi = (both * everyone - a * b) / np.sqrt(a * b * (everyone - a) * (everyone - b))
    return both * everyone / (a * b), phi, both * neither / (only_a * only_b)


PROTECTION = Protection(
    "category_a title_a category_b title_b dagger_asterisk",
    Count("persons_both"),
    Rest("only_a", "persons_both"),
    Rest("only_b", "persons_both"),
    Rest("neither", "persons_both only_a only_b"),
    Derived("relative_risk phi odds_ratio", _crude),
    Mean("expected"),
    *(Ratio(f"{name}_odds_ratio {name}_lower {name}_upper") for name in _ADJUSTED),
    PValue("p_value q_value"),
    Count("a_first b_first same_day"),
)


def _ends(rows: pd.DataFrame) -> dict[str, Any]:
    return {end: list(map(titled, rows[f"category_{end}"], rows[f"title_{end}"])) for end in "ab"}


def _closest(rows: pd.DataFrame, most: int = 15) -> Figure:
    top = rows[~rows["dagger_asterisk"].astype(bool)].head(most)
    top = top.assign(label=[f"{a}\nwith {b}" for a, b in zip(*_ends(top).values(), strict=True)])
    parts = [
        top.assign(by=by, **{column: top[f"{name}_{column}"] for column in ("odds_ratio", "lower", "upper")})
        for name, by in _ADJUSTED.items()
    ]
    return basic.forest(pd.concat(parts), "label", "odds_ratio", "Adjusted odds ratio", by="by")


def panels(view: str) -> tuple[Chart, Table]:
    query = Query(view, order="phi DESC, category_a, category_b", limit=MOST_PAIRS)

    def ends(rows: Rows) -> dict[str, Any]:
        return _ends(rows.frame)

    chart = Chart(
        query,
        "The closest pairs",
        "The 15 pairs with the highest correlation (phi), except two codes for one disease. Right of 1, the two occur "
        "together more often than by chance. Those who are seen often get more of every code, and only the ratio for "
        "other diagnoses allows for that. Lines are 95% limits. Where one never occurs without the other, there may "
        "be no ratio.",
        _closest,
    )
    columns = {"a": "Diagnosis", "b": "With", "persons_both": "Both", "phi": "Phi:.3f"}
    columns |= {"adjusted_odds_ratio adjusted_lower adjusted_upper": "OR for age, sex and other diagnoses:.2f"}
    columns |= {"age_sex_odds_ratio": "OR for age and sex:.2f", "q_value": "q:.1e", "dagger_asterisk": "One disease"}
    caption = f"Up to {MOST_PAIRS:,} pairs, by phi. One disease marks a dagger code with its asterisk code."
    return chart, Table(query, "Pairs in figures", caption, columns, derive=ends)
