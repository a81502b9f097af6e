"""Put each entry in its strata: by sex, age group, a covariate or a column of persons."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts.names import place
from comorbase.analyses.cohorts.settings import Cohort
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError, did_you_mean
from comorbase.modeling.definitions import ref
from comorbase.models.cohorts.follow import members
from comorbase.models.shared.expressions import age_band

MOST_LEVELS = 500


@step(
    "cohorts.stratify",
    reads="cohorts.members cohorts.covariates core.persons",
    writes="cohorts.strata",
    keys="strata covariates",
)
def stratify(ctx: Context) -> None:
    for name, cohort in ctx.study.cohorts.items():
        if not cohort.strata:
            continue
        where = f"{ctx.study.path.name}: {place(name, 'strata')}"
        known = _variables(ctx, name, cohort)
        spelling = {variable.lower(): variable for variable in reversed(known)}
        for wanted in (wanted for wanted in cohort.strata if wanted.lower() not in spelling):
            advice = did_you_mean(wanted, known) or f" It can name: {', '.join(known)}."
            raise UserError(f'{where} names "{wanted}", which is no covariate or column of persons.{advice}')
        for variable in dict.fromkeys(spelling[wanted.lower()] for wanted in cohort.strata):
            rows = known[variable]
            [(levels,)] = ctx.rows(rows.aggregate(levels=_.level.nunique()))
            if levels > MOST_LEVELS:
                raise UserError(f"{where}: {variable} has {levels:,} values. Group them into at most {MOST_LEVELS}.")
            stratum = f"{variable} " + rows.level.fill_null("unknown")
            ctx.write(
                "cohorts.strata", rows.select("cohort", "entry_key", stratum=stratum, variable=ibis.literal(variable))
            )


def _variables(ctx: Context, name: str, cohort: Cohort) -> dict[str, ir.Table]:
    """What the cohort can be divided by, each as its entries with their level."""
    entries, persons = members(name), ctx.table("core.persons")
    found = {"sex": entries.mutate(level=_.sex), "age": entries.mutate(level=age_band(entries.age))}
    for covariate in cohort.covariates:
        met = ref("cohorts.covariates").filter(_.cohort == name, _.covariate == covariate)
        found.setdefault(covariate, met.mutate(level=_.present.ifelse("yes", "no")))
    # The other standard columns name the person, or tell how follow-up ended.
    standard = set(ref("store.persons").columns) - {"region", "birth_year"}
    for column in (column for column in persons.columns if column not in standard):
        levels = persons.select("person_key", level=persons[column].cast("string"))
        found.setdefault(column, entries.join(levels, "person_key").view())
    return found
