"""The classic view of comorbidity: every pair of diagnosis categories in the phenotype cohort.

Mantel-Haenszel sums run over all strata of age and sex, but most pairs have nobody with both in most strata. So each
sum is taken as if nobody had both, which needs only the margins, plus a correction from the strata where somebody has.
"""

import ibis
import ibis.expr.types as ir

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.udf.wald import Z_95

KEY_A, KEY_B = "INTEGER The first category's number.", "INTEGER The second category's number, which is higher."
TERMS = {
    "persons_both": "Persons who have both.",
    "a_first": "Persons whose first day with category_a is before their first with category_b.",
    "b_first": "Persons whose first day with category_b is before their first with category_a.",
    "same_day": "Persons who first have both on one day. All three are null without dates.",
    "r": "The sum of R = both * neither / n over the strata.",
    "pr": "The sum of P * R, where P = (both + neither) / n.",
    "s": "What the persons with both add to the sum of S = only a * only b / n.",
    "qs": "What they add to the sum of (1 - P) * S.",
}
COUNTS = ("persons_both", "a_first", "b_first", "same_day")

declare_settings(
    "settings.pairs",
    "How the pairwise view is made. One row, or none if it is off.",
    Phenotypes,
    "pair_categories pair_min_persons pair_age_band",
)

declare(
    "work.pair_sums",
    "The sums of work.pair_terms over the strata.",
    key_a=KEY_A,
    key_b=KEY_B,
    **{name: f"{'BIGINT' if name in COUNTS else 'DOUBLE'} {text}" for name, text in TERMS.items()},
)

declare(
    "work.pair_tests",
    "The tests of the listed pairs.",
    key_a=KEY_A,
    key_b=KEY_B,
    p_value="DOUBLE Two-sided Mantel-Haenszel test, adjusted for age and sex; exact (mid-p) where persons are few.",
    q_value="DOUBLE Benjamini-Hochberg over all pairs of the categories; those that are not listed count as p = 1.",
    order_p_value="DOUBLE Exact two-sided test that either category is as likely to come first.",
    order_q_value="DOUBLE Benjamini-Hochberg for order_p_value, over the listed pairs.",
)


def exact_sum(value: ir.NumericColumn) -> ir.Value:
    """A sum in fixed point, so that it does not depend on the order in which threads add."""
    return (value * 2**32).cast("int64").sum().cast("float64") / 2**32


@model("work.pair_persons", stored=True, columns={"stratum": "The number of the person's sex and age band, from 0."})
def persons() -> ir.Table:
    """The stratum of each person of the cohort. An unknown sex or age is a value of its own."""
    found = ref("work.comparison_persons").cross_join(ref("settings.pairs"))
    banded = found.select("person_key", "sex", band=(found.age / found.pair_age_band).floor())
    return banded.select("person_key", stratum=ibis.dense_rank().over(order_by=[banded.sex, banded.band]).cast("int32"))


@model(
    "work.pair_categories",
    stored=True,
    columns={"key": "The category's number, from 0 by name.", "persons": "Persons of the cohort who have it."},
)
def categories() -> ir.Table:
    """The commonest categories."""
    held = ref("work.phenotype_diagnoses")
    counts = held.group_by("category").aggregate(persons=held.count()).cross_join(ref("settings.pairs"))
    place = ibis.row_number().over(order_by=[counts.persons.desc(), counts.category])
    top = counts.filter(place < counts.pair_categories)
    return top.select("category", "persons", key=ibis.row_number().over(order_by=top.category).cast("int16"))


@model("work.pair_holdings", stored=True)
def holdings() -> ir.Table:
    """One row per person and paired category."""
    of_item = ref("phenotypes.items").join(ref("work.pair_categories"), "category").select("item_key", "key")
    held = ref("work.phenotype_holdings").join(of_item, "item_key").join(ref("work.pair_persons"), "person_key")
    first = held.group_by("stratum", "person_key", "key").aggregate(first_date=held.first_date.min())
    return first.order_by("stratum")


@model(
    "work.pair_margins",
    stored=True,
    columns={"holders": "Persons of the stratum who have the category.", "n": "Persons of the stratum."},
)
def margins() -> ir.Table:
    """The margins of the 2x2 tables, in each stratum."""
    held, people = ref("work.pair_holdings"), ref("work.pair_persons")
    counts = held.group_by("stratum", "key").aggregate(holders=held.count().cast("float64"))
    return counts.join(people.group_by("stratum").aggregate(n=people.count().cast("float64")), "stratum")


def _sides(table: ir.Table, *names: str) -> tuple[ir.Table, ir.Table]:
    """The table twice, with these columns marked _a and _b."""
    first, second = (table.rename(**{f"{name}_{side}": name for name in names}) for side in "ab")
    return first, second


@model("work.pair_terms", columns={"key_a": KEY_A[8:], "key_b": KEY_B[8:], **TERMS})
def terms() -> ir.Table:
    """Each pair's terms in each stratum where somebody has both. A refresh reads it one stratum at a time."""
    a, b = _sides(ref("work.pair_holdings"), "key", "first_date")
    both = a.join(b, ["stratum", "person_key", a.key_a < b.key_b])
    counts = both.group_by("stratum", "key_a", "key_b").aggregate(
        persons_both=ibis._.count(),
        a_first=(both.first_date_a < both.first_date_b).cast("int32").sum(),
        b_first=(both.first_date_a > both.first_date_b).cast("int32").sum(),
        same_day=(both.first_date_a == both.first_date_b).cast("int32").sum(),
    )
    of_a, of_b = _sides(ref("work.pair_margins"), "key", "holders")
    found = counts.join(of_a, ["stratum", "key_a"]).join(of_b.drop("n"), ["stratum", "key_b"])
    found = found.select(*counts.columns, "holders_a", "holders_b", "n").alias("two_by_two")
    k, x, y, n = found.persons_both, found.holders_a, found.holders_b, found.n
    r, s, q = k * (n - x - y + k) / n, (x - k) * (y - k) / n, (x + y - 2 * k) / n
    return found.select(*counts.columns, r=r, pr=(1 - q) * r, s=s - x * y / n, qs=q * s - (x + y) / n * x * y / n)


def sums(found: ir.Table) -> ir.Table:
    """The rows of work.pair_terms, added up over the strata."""
    totals = {name: found[name].sum() if name in COUNTS else exact_sum(found[name]) for name in TERMS}
    return found.group_by("key_a", "key_b").aggregate(**totals)


@model(
    "work.pair_expected",
    columns={
        "key_a": KEY_A[8:],
        "key_b": KEY_B[8:],
        "expected": "Persons who would have both by chance, given age and sex.",
        "variance": "The variance of that count.",
        "qs_without": "The sum of (1 - P) * S if nobody had both.",
    },
)
def expected() -> ir.Table:
    """What the margins alone say about each pair."""
    a, b = _sides(ref("work.pair_margins"), "key", "holders")
    found = a.join(b.drop("n"), ["stratum", a.key_a < b.key_b])
    x, y, n = found.holders_a, found.holders_b, found.n
    return found.group_by("key_a", "key_b").aggregate(
        expected=exact_sum(x * y / n),
        variance=exact_sum(x * (n - x) * y * (n - y) / (n * n * ibis.greatest(n - 1, 1))),
        qs_without=exact_sum((x + y) / n * x * y / n),
    )


@model(
    "work.pair_estimates",
    stored=True,
    columns={
        "adjusted_odds_ratio": "Mantel-Haenszel odds ratio over the strata of age and sex; null if 0 or infinite.",
        "adjusted_lower": "Its lower 95% limit (Robins, Breslow and Greenland).",
        "adjusted_upper": "Its upper 95% limit.",
    },
)
def estimates() -> ir.Table:
    """The listed pairs, with their adjusted odds ratios."""
    found = (
        ref("work.pair_expected").left_join(ref("work.pair_sums"), ["key_a", "key_b"]).cross_join(ref("settings.pairs"))
    )
    listed = found.filter((found.persons_both >= found.pair_min_persons) | (found.expected >= found.pair_min_persons))
    # A true S is 0, or at least 1 / n. What lies between is the rounding of the fixed-point sums.
    s = listed.expected + listed.s
    t = listed.select(
        "key_a",
        "key_b",
        *(listed[name].fill_null(0).name(name) for name in COUNTS),
        *("expected", "variance", "pr"),
        r=listed.r.nullif(0),
        s=(s > 3e-8).ifelse(s, ibis.null()),
        qs=listed.qs_without + listed.qs,
    ).alias("mantel_haenszel_sums")
    variance = t.pr / (2 * t.r * t.r) + (t.s - t.qs + t.r - t.pr) / (2 * t.r * t.s) + t.qs / (2 * t.s * t.s)
    kept = t.columns[:-4]
    t = t.select(*kept, ratio=t.r / t.s, margin=(Z_95 * variance.abs().sqrt()).exp()).alias("odds_ratios")
    return t.select(
        *kept, adjusted_odds_ratio=t.ratio, adjusted_lower=t.ratio / t.margin, adjusted_upper=t.ratio * t.margin
    )


@model(
    "phenotypes.pairs",
    columns={
        "category_a": "The category that is first by name.",
        "title_a": "What category_a means.",
        "category_b": "The other category.",
        "title_b": "What category_b means.",
        "only_a": "Persons who have category_a and not category_b.",
        "only_b": "Persons who have category_b and not category_a.",
        "neither": "Persons who have neither.",
        "relative_risk": "Persons with both over the number that chance would give; not adjusted.",
        "phi": "Pearson's correlation of having the one and having the other.",
        "odds_ratio": "The odds ratio of the 2x2 table, not adjusted; null if infinite.",
        "came_first": "The category that more often comes first, where order_q_value is below 0.05.",
        "dagger_asterisk": "Whether the two are a dagger and asterisk pair: one disease under two codes.",
    },
)
def pairs() -> ir.Table:
    """Pairs of categories in the phenotype cohort, over the feature and target periods, in any role."""
    people, daggers = ref("work.pair_persons"), ref("codes.dagger_pairs")
    named = ref("work.pair_categories").left_join(ref("codes.categories"), "category")
    named = named.select("key", "category", "title", "persons").alias("titled")
    a, b = _sides(named, *named.columns)
    marked = daggers.select(
        category_a=ibis.least(daggers.dagger, daggers.asterisk),
        category_b=ibis.greatest(daggers.dagger, daggers.asterisk),
        marked=True,
    ).distinct()
    found = (
        ref("work.pair_estimates")
        .join(ref("work.pair_tests"), ["key_a", "key_b"])
        .join(a, "key_a")
        .join(b, "key_b")
        .cross_join(people.aggregate(n=people.count()).alias("everyone"))
        .left_join(marked.alias("daggers"), ["category_a", "category_b"], rname="{name}_marked")
    )
    both, x, y, n = found.persons_both, found.persons_a, found.persons_b, found.n
    neither, dated = n - x - y + both, found.a_first + found.b_first + found.same_day == both
    return found.select(
        "category_a",
        "title_a",
        "category_b",
        "title_b",
        "persons_both",
        (x - both).name("only_a"),
        (y - both).name("only_b"),
        neither.name("neither"),
        "expected",
        (both * n / (x * y)).name("relative_risk"),
        ((both * n - x * y) / ((x * (n - x)).sqrt() * (y * (n - y)).sqrt()).nullif(0)).name("phi"),
        (both * neither / ((x - both) * (y - both)).nullif(0)).name("odds_ratio"),
        "adjusted_odds_ratio",
        "adjusted_lower",
        "adjusted_upper",
        "p_value",
        "q_value",
        *(dated.ifelse(found[name], ibis.null()).name(name) for name in COUNTS[1:]),
        "order_p_value",
        "order_q_value",
        came_first=ibis.cases(
            (found.order_q_value < 0.05, (found.a_first > found.b_first).ifelse(found.category_a, found.category_b))
        ),
        dagger_asterisk=found.marked.notnull(),
    )
