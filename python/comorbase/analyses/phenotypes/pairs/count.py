"""The pairs of categories in the phenotype cohort."""

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.analyses.registry import histories, together
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf import pairs


@step(
    "pairs.count",
    reads=["work.pair_holdings work.pair_persons work.pair_categories", together.READS],
    writes="work.pair_estimates",
    keys="pair_min_persons",
)
def count(ctx: Context[Phenotypes]) -> None:
    names = [name for (name,) in ctx.rows("SELECT category FROM work.pair_categories ORDER BY key")]
    if len(names) < 2:
        return
    held = histories.whole(ctx, "work.pair_holdings", [(key, key) for key in range(len(names))], len(names))
    query = "SELECT person_key, sex, band, categories FROM work.pair_persons"
    persons, sex, band, counts = histories.matrix(ctx, query).T
    strata = pairs.strata(sex, band)
    tested, least = together.testable(ctx, names), ctx.settings.pair_min_persons
    found = pairs.together(held, persons, strata, strata, counts, tested, least, threads=ctx.threads)
    together.write_pairs(ctx, "work.pair_estimates", found, names)
