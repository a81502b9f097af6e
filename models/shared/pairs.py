"""The classic view of comorbidity: pairs of categories that go together, in any group of persons."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, ref

TITLED = {"category_a": "title_a", "category_b": "title_b"}
COLUMNS = {
    "title_a": "What category_a means.",
    "title_b": "What category_b means.",
    "relative_risk": "Persons with both over the number that chance would give; not adjusted.",
    "phi": "Pearson's correlation of having the one and having the other.",
    "odds_ratio": "The odds ratio of the 2x2 table, not adjusted; null if infinite.",
    "dagger_asterisk": "Whether the two are a dagger and asterisk pair: one disease under two codes.",
}


def declare_pairs(name: str) -> None:
    declare(
        name,
        "The listed pairs of categories, with their estimates and tests.",
        category_a="VARCHAR The category that is first by name.",
        category_b="VARCHAR The other category.",
        persons_both="BIGINT Persons who have both.",
        only_a="BIGINT Persons who have category_a and not category_b.",
        only_b="BIGINT Persons who have category_b and not category_a.",
        neither="BIGINT Persons who have neither.",
        expected="DOUBLE How many would have both by chance, given age, sex and the number of other categories.",
        adjusted_odds_ratio="""DOUBLE Mantel-Haenszel odds ratio over strata of age, sex and the number of other
            categories; null if 0 or infinite.""",
        adjusted_lower="DOUBLE Its lower 95% limit (Robins, Breslow and Greenland).",
        adjusted_upper="DOUBLE Its upper 95% limit.",
        age_sex_odds_ratio="DOUBLE The same over age and sex alone, which leaves in how often a person is seen.",
        age_sex_lower="DOUBLE Its lower 95% limit.",
        age_sex_upper="DOUBLE Its upper 95% limit.",
        p_value="""DOUBLE Two-sided test that adjusted_odds_ratio lies beyond the margin around 1. It counts only if
            age_sex_odds_ratio lies on the same side.""",
        q_value="DOUBLE Benjamini-Hochberg over all pairs of the categories; those that are not listed count as p = 1.",
        a_first="BIGINT Persons whose first day with category_a is before their first with category_b.",
        b_first="BIGINT Persons whose first day with category_b is before their first with category_a.",
        same_day="BIGINT Persons who first have both on one day. All three are null without dates.",
    )


def with_titles(rows: ir.Table, **titles: str) -> ir.Table:
    """The rows with a title for each of these columns of categories."""
    named = ref("codes.categories").group_by("category").aggregate(title=_.title.min()).alias("titles")
    for column, title in titles.items():
        own = named.select(**{f"{column}_titled": "category", title: "title"})
        rows = rows.left_join(own, rows[column] == own[f"{column}_titled"]).select(*rows.columns, title)
    return rows


def described(name: str) -> ir.Table:
    """A table of `declare_pairs`, with titles and the measures that are not adjusted."""
    daggers = ref("codes.dagger_pairs")
    marked = daggers.select(
        category_a=ibis.least(daggers.dagger, daggers.asterisk),
        category_b=ibis.greatest(daggers.dagger, daggers.asterisk),
        marked=True,
    ).distinct()
    t = with_titles(ref(name), **TITLED).left_join(marked.alias("daggers"), list(TITLED), rname="{name}_marked")
    both = t.persons_both.cast("float64")
    margins = {"both": both, "x": both + t.only_a, "y": both + t.only_b, "n": both + t.only_a + t.only_b + t.neither}
    t = t.select(*ref(name).columns, *TITLED.values(), "marked", **margins).alias("with_margins")
    both, x, y, n = t.both, t.x, t.y, t.n
    return t.select(
        *("category_a", "title_a", "category_b", "title_b", *ref(name).columns[2:7]),
        (both * n / (x * y)).name("relative_risk"),
        ((both * n - x * y) / (x * (n - x) * y * (n - y)).sqrt().nullif(0)).name("phi"),
        (both * t.neither / (t.only_a * t.only_b).nullif(0)).name("odds_ratio"),
        *ref(name).columns[7:],
        dagger_asterisk=t.marked.notnull(),
    )
