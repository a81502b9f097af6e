"""The p-values of the listed pairs, which SQL has no functions for."""

import numpy as np

from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.stratified import pair_p_values, sign_test


@step("pairs.test", reads="work.pair_estimates work.pair_margins work.pair_categories", writes="work.pair_tests")
def test_pairs(ctx: Context) -> None:
    pairs = ctx.arrays(
        "SELECT key_a, key_b, persons_both, expected, variance, a_first, b_first FROM work.pair_estimates ORDER BY 1, 2"
    )
    if not pairs["key_a"].size:
        return
    margins = ctx.arrays("SELECT key, stratum, holders, n FROM work.pair_margins")
    [(categories,)] = ctx.rows("SELECT count(*) FROM work.pair_categories")
    persons = np.zeros(margins["stratum"].max() + 1, dtype=np.int64)
    holders = np.zeros((categories, persons.size), dtype=np.int64)
    persons[margins["stratum"]] = margins["n"]
    holders[margins["key"], margins["stratum"]] = margins["holders"]
    keys = np.column_stack([pairs["key_a"], pairs["key_b"]]).astype(np.int64)
    p = pair_p_values(pairs["persons_both"], pairs["expected"], pairs["variance"], keys, holders, persons, ctx.threads)
    order = sign_test(pairs["a_first"], pairs["b_first"])
    tests = {
        "key_a": pairs["key_a"],
        "key_b": pairs["key_b"],
        "p_value": p,
        "q_value": benjamini_hochberg(p, tests=categories * (categories - 1) // 2),
        "order_p_value": order,
        "order_q_value": benjamini_hochberg(order),
    }
    ctx.write("work.pair_tests", tests)
