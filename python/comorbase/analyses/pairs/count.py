"""Add up the pairs a few strata at a time, so that memory does not grow with the number of pairs of diagnoses."""

from comorbase.warehouse.context import Context
from comorbase.warehouse.models import library

BATCH_PAIRS = 5_000_000


def settings(ctx: Context, row: dict[str, int]) -> None:
    ctx.write("settings.pairs", [row])


def run(ctx: Context) -> None:
    batches = ctx.rows(
        f"""WITH persons AS (SELECT stratum, count(*) AS held FROM work.pair_holdings GROUP BY stratum, person_key),
                 strata AS (SELECT stratum, sum(sum(held * (held - 1) // 2)) OVER (ORDER BY stratum) AS pairs
                            FROM persons GROUP BY stratum)
            SELECT min(stratum), max(stratum) FROM strata GROUP BY pairs // {BATCH_PAIRS} ORDER BY 1"""
    )
    terms = ctx.scratch("pair_terms", "SELECT * FROM work.pair_terms WHERE false")
    for done, (first, last) in enumerate(batches):
        ctx.progress(done, len(batches))
        ctx.con.execute(f"INSERT INTO pair_terms FROM work.pair_terms WHERE stratum BETWEEN {first} AND {last}")
    ctx.write("work.pair_sums", library("pairs").sums(terms))
