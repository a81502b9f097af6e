"""Add up the pairs a few strata at a time, so that memory does not grow with the number of pairs of diagnoses."""

from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.phenotypes import pairs as pairs_sql

BATCH_PAIRS = 5_000_000


@step("pairs.count", reads="work.pair_terms work.pair_holdings", writes="work.pair_sums")
def count(ctx: Context) -> None:
    batches = ctx.rows(
        f"""WITH persons AS (SELECT stratum, count(*) AS held FROM work.pair_holdings GROUP BY stratum, person_key),
                 strata AS (SELECT stratum, sum(sum(held * (held - 1) // 2)) OVER (ORDER BY stratum) AS pairs
                            FROM persons GROUP BY stratum)
            SELECT min(stratum), max(stratum) FROM strata GROUP BY pairs // {BATCH_PAIRS} ORDER BY 1"""
    )
    terms = ctx.scratch("pair_terms", "SELECT * FROM work.pair_terms WHERE false")
    for done, (first, last) in enumerate(batches):
        ctx.progress(done, len(batches))
        ctx.write("pair_terms", f"FROM work.pair_terms WHERE stratum BETWEEN {first} AND {last}")
    ctx.write("work.pair_sums", pairs_sql.sums(terms))
