"""Every measure is a numerator over a denominator, for an interval (the year) and a group (sex and age)."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.burden.settings import Burden
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.population import PERIOD, RECORDS_BEGIN, day_number, periods
from comorbase.udf.wald import wilson

DISEASE = "VARCHAR A category, or an entry of `diseases`."
YEAR = "INTEGER The calendar year."
GROUPS = {"sex": "F, M, unknown, or all.", "age_band": "Age in completed years, such as 65-69; unknown, or all."}
RATE = {
    "cases": "Persons with a first diagnosis while at risk.",
    "person_years": "Time at risk, in years of 365.25 days; null where burden.basis gives a reason.",
    "rate": "Cases per person-year.",
    "lower": "Its lower 95% limit (exact Poisson).",
    "upper": "Its upper 95% limit.",
}
SHARE = {
    "persons": "Persons covered on the year's last day; null where burden.basis gives a reason.",
    "share": "cases over persons.",
    "lower": "Its lower 95% limit (Wilson).",
    "upper": "Its upper 95% limit.",
}

declare_settings(
    "settings.burden",
    "When a first diagnosis counts as new. One row, or none if the analysis is off.",
    Burden,
    "washout_days",
    records_begin=RECORDS_BEGIN,
    counted_from="DATE With a table of population counts, the end of the washout for everyone; otherwise null.",
)
declare(
    "burden.diseases",
    "The diseases whose burden is measured.",
    disease=DISEASE,
    title="VARCHAR What it means.",
)
declare(
    "burden.basis",
    "One row on what the denominators are.",
    denominator="VARCHAR persons (of the registry), counts (a table of the population), or none.",
    reason="VARCHAR Why there is none, and what to add.",
    standard="VARCHAR The standard population.",
    standardised_ages="VARCHAR The ages that are standardised over: the bands in which there is anybody.",
)
declare(
    "work.burden_members",
    "The codes of each disease and chronic condition.",
    chronic="BOOLEAN Whether it is a chronic condition, and not one of the diseases.",
    name="VARCHAR Its name.",
    code_key="INTEGER The code's number in store.codes; null in one row, so that a name with no code has one.",
)
declare(
    "work.burden_cells",
    "Every measure in the smallest groups.",
    measure="VARCHAR incidence, prevalence or multimorbidity.",
    disease=f"{DISEASE} For multimorbidity, a number of conditions, or 2+.",
    year=f"{YEAR} Null where dates are shifted.",
    sex="VARCHAR F, M or unknown.",
    age_band="VARCHAR Age in completed years, or unknown.",
    numerator="BIGINT The cases.",
    denominator="BIGINT Days at risk for incidence, and otherwise persons; null where it is not known.",
)
declare(
    "work.burden_limits",
    "The exact Poisson limits of each count of new cases, which SQL has no function for.",
    numerator="BIGINT The count.",
    fewest="DOUBLE Its lower 95% limit.",
    most="DOUBLE Its upper 95% limit.",
)
declare(
    "burden.standardised",
    "Incidence and prevalence, directly standardised for age. A year in which an age band is empty has no row.",
    disease=f"{DISEASE} For multimorbidity, 2+.",
    measure="VARCHAR incidence, prevalence, or multimorbidity (the prevalence of two or more chronic conditions).",
    year=YEAR,
    sex="VARCHAR F, M, or all.",
    cases="BIGINT The cases behind it: those of known age.",
    value="DOUBLE Cases per person-year, or per person, in the standard population.",
    lower="DOUBLE Its lower 95% limit (Fay and Feuer).",
    upper="DOUBLE Its upper 95% limit.",
)
declare(
    "burden.combinations",
    "The commonest twos and threes of chronic conditions, on the last New Year's Eve of the data.",
    year=YEAR,
    combination="VARCHAR The conditions, joined by ' + '.",
    conditions="INTEGER How many: 2 or 3.",
    cases="BIGINT Persons who have them all, and perhaps others.",
    persons=f"BIGINT {SHARE['persons']}",
    share="DOUBLE cases over persons.",
)


@model(
    "work.burden_periods",
    stored=True,
    portable=True,
    columns=PERIOD | {f"birth_{part}": f"The {part} of birth; 0 where unknown." for part in ("year", "month", "day")},
)
def at_risk() -> ir.Table:
    """The periods of coverage, as whole numbers."""
    t = periods("settings.burden")
    born = {f"birth_{part}": getattr(t.birth_date, part)().fill_null(0) for part in ("year", "month", "day")}
    since = t.counted_from.isnull().ifelse(t.at_risk_from, ibis.greatest(t.first_day, day_number(t.counted_from)))
    return t.select("person_key", "sex", "first_day", "last_day", at_risk_from=since, **born)


def _summed(rows: ir.Table, *keys: str, **labels: str) -> ir.Table:
    """A denominator is known only if all of its parts are."""
    known = rows.denominator.count() == rows.count()
    sums = rows.group_by(*keys).aggregate(
        numerator=rows.numerator.sum().cast("int64"),
        denominator=known.ifelse(rows.denominator.sum(), None).cast("int64"),
    )
    return sums.mutate(**{column: ibis.literal(label) for column, label in labels.items()})


@model("work.burden_measures", columns=GROUPS)
def measures() -> ir.Table:
    """Every measure, also for both sexes and for all ages."""
    cells, keys = ref("work.burden_cells"), ("measure", "disease", "year")
    margins = (
        _summed(cells, *keys, "sex", age_band="all"),
        _summed(cells, *keys, "age_band", sex="all"),
        _summed(cells, *keys, sex="all", age_band="all"),
    )
    return ibis.union(cells, *(margin.select(*cells.columns) for margin in margins))


@model("work.burden_all_years")
def all_years() -> ir.Table:
    """Incidence, added up over the years."""
    return _summed(ref("work.burden_measures").filter(_.measure == "incidence"), "disease", "sex", "age_band")


def _rates(rows: ir.Table, *keys: str) -> ir.Table:
    t = rows.join(ref("work.burden_limits"), "numerator")
    years = t.denominator.nullif(0) / 365.25
    limits = {"rate": t.numerator / years, "lower": t.fewest / years, "upper": t.most / years}
    return t.select("disease", *keys, "sex", "age_band", cases=t.numerator, person_years=years, **limits)


def _shares(rows: ir.Table, *keys: str) -> ir.Table:
    t = rows.select(*keys, "year", "sex", "age_band", cases=_.numerator, persons=_.denominator.nullif(0))
    lower, upper = wilson(t.cases, t.persons)
    return t.mutate(share=t.cases / t.persons, lower=lower, upper=upper)


@model("burden.incidence", columns=RATE)
def incidence() -> ir.Table:
    """First diagnoses over the time at risk, by year, sex and age."""
    return _rates(ref("work.burden_measures").filter(_.measure == "incidence", _.year.notnull()), "year")


@model("burden.by_age", columns=RATE)
def by_age() -> ir.Table:
    """First diagnoses over the time at risk, by sex and age, over all years."""
    return _rates(ref("work.burden_all_years"))


@model("burden.prevalence", columns=SHARE | {"cases": "Persons among them who have had the diagnosis by then."})
def prevalence() -> ir.Table:
    """Who has ever had the diagnosis, on the last day of each year, by sex and age."""
    return _shares(ref("work.burden_measures").filter(_.measure == "prevalence"), "disease")


@model("burden.multimorbid", columns=SHARE | {"cases": "Persons among them with two or more chronic conditions."})
def multimorbid() -> ir.Table:
    """Who has two or more chronic conditions, on the last day of each year, by sex and age."""
    return _shares(ref("work.burden_measures").filter(_.measure == "multimorbidity", _.disease == "2+"))


@model(
    "burden.multimorbidity",
    columns={
        "conditions": "How many of the chronic conditions have been recorded by then.",
        "persons": "Persons with exactly so many.",
        "population": SHARE["persons"],
        "share": "persons over population.",
    },
)
def multimorbidity() -> ir.Table:
    """The number of chronic conditions, on the last day of each year, by sex and age."""
    t = ref("work.burden_measures").filter(_.measure == "multimorbidity", _.disease != "2+", _.numerator > 0)
    whole = t.denominator.nullif(0)
    counts = {"persons": t.numerator, "population": whole, "share": t.numerator / whole}
    return t.select("year", "sex", "age_band", conditions=t.disease.try_cast("int32"), **counts)
