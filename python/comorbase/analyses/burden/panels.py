"""How common each disease is, and how many chronic conditions persons have."""

from functools import partial
from typing import Any

from comorbase.analyses.burden.charts import along
from comorbase.charts import basic
from comorbase.charts.theme import titled
from comorbase.panels import Chart, Query, Rows, Table

PER = 100_000
MOST_DISEASES = 2000
_EVERYONE = {"sex": "all", "age_band": "all"}
_RATE: dict[str, Any] = {"title": "New cases per 100,000 person-years", "per": PER}
_SHARE: dict[str, Any] = {"title": "Percent of persons", "per": 100}
_LIMITS = "Upright lines are 95% limits."
_AGES = "age_band <> 'all'"
_FEW = "A point with too few cases is left out, or is a cross at the foot."
_RECORDED = "Only recorded diagnoses count, so the share also rises as the registry grows older."
_BASIS = Query("burden.basis")


def _named(words: str) -> Any:
    return lambda rows: f"{words} {titled(rows.choice['disease'], rows.source.titles.get(rows.choice['disease']))}"


def _standardised(reading: str) -> Any:
    def caption(rows: Rows) -> str:
        basis = rows.beside(_BASIS)
        standard = "".join(f"Standardised to {b.standard}, ages {b.standardised_ages}. " for b in basis.itertuples())
        return f"{standard}{reading} {_LIMITS}"

    return caption


def _per(rows: Rows) -> dict[str, Any]:
    return {name: PER * rows.frame[name] for name in ("rate", "lower", "upper")}


def _diseases(rows: Rows) -> dict[str, Any]:
    titles = rows.source.titles
    return {"disease": [titled(name, titles.get(name)) for name in rows.frame["disease"]]}


BASIS = Table(
    _BASIS,
    "What the figures rest on",
    "The denominators are the registry's persons, or counts of the population.",
    {"denominator": "Denominator", "reason": "Why there is none", "standard": "Standard", "standardised_ages": "Ages"},
)
DISEASES = Table(
    Query("burden.diseases"), "The diseases", "What each name stands for.", {"disease": "Disease", "title": "Title"}
)
STANDARDISED = {
    measure: Chart(
        Query("burden.standardised", by="disease", fixed={"measure": measure}),
        _named(f"Standardised {measure} of"),
        _standardised(reading),
        partial(along, x="year", value="value", **axis),
        protected=_FEW,
    )
    for measure, reading, axis in (
        ("incidence", "First diagnoses among those at risk.", _RATE),
        ("prevalence", f"On each year's last day. {_RECORDED}", _SHARE),
    )
}
CRUDE = {
    measure: Chart(
        Query(f"burden.{measure}", by="disease", fixed={"age_band": "all"}),
        _named(f"Crude {measure} of"),
        f"{reading} An ageing population changes this too. {_LIMITS}",
        partial(along, x="year", value=value, **axis),
        protected=_FEW,
    )
    for measure, value, reading, axis in (
        (
            "incidence",
            "rate",
            "First diagnoses, in the years with a twentieth or more of the most time at risk.",
            _RATE,
        ),
        ("prevalence", "share", f"On each year's last day. {_RECORDED}", _SHARE),
    )
}
BY_AGE = Chart(
    Query("burden.by_age", by="disease", only=_AGES),
    _named("Incidence by age:"),
    f"First diagnoses among those at risk, over all years. {_LIMITS}",
    partial(along, x="age_band", value="rate", **_RATE),
    protected=_FEW,
)
PREVALENCE_BY_AGE = Chart(
    Query("burden.prevalence", by="disease year", only=_AGES),
    "Prevalence by age at the end of {year}",
    f"Those who have ever had the diagnosis, among all who are covered. {_LIMITS}",
    partial(along, x="age_band", value="share", **_SHARE),
    protected=_FEW,
)
_RATES = {
    "cases": "New cases",
    "person_years": "Person-years:,.0f",
    "rate lower upper": "Rate per 100,000:,.1f",
}
_SHARES = {"cases": "Have had it", "persons": "Of persons", "share lower upper": "Share:.2%"}
YEARS = {
    "incidence": Table(
        Query("burden.incidence", by="disease", fixed=_EVERYONE, order="year"),
        "New cases by year",
        "Crude, with 95% limits. During a registry's first washout, only newborns are at risk.",
        {"year": "Year:.0f"} | _RATES,
        derive=_per,
    ),
    "prevalence": Table(
        Query("burden.prevalence", by="disease", fixed=_EVERYONE, order="year"),
        "Prevalence by year",
        "On the year's last day. Crude, with 95% limits.",
        {"year": "Year:.0f"} | _SHARES,
    ),
}
LEADING = {
    "incidence": Table(
        Query("burden.by_age", fixed=_EVERYONE, order="cases DESC, disease", limit=MOST_DISEASES),
        "The diseases with the most new cases",
        "First diagnoses over all years. Crude, with 95% limits.",
        {"disease": "Disease"} | _RATES,
        derive=lambda rows: _per(rows) | _diseases(rows),
    ),
    "prevalence": Table(
        Query("burden.prevalence", by="year", fixed=_EVERYONE, order="cases DESC, disease", limit=MOST_DISEASES),
        "The most prevalent diseases at the end of {year}",
        "Those who have ever had the diagnosis, even if it has passed. Crude, with 95% limits.",
        {"disease": "Disease"} | _SHARES,
        derive=_diseases,
    ),
}
MULTIMORBID_TREND = Chart(
    Query("burden.standardised", fixed={"measure": "multimorbidity"}),
    "Two or more chronic conditions, by year",
    _standardised(_RECORDED),
    partial(along, x="year", value="value", **_SHARE),
    protected=_FEW,
)
MULTIMORBID = Chart(
    Query("burden.multimorbid", by="year", only=_AGES),
    "Two or more chronic conditions, by age, at the end of {year}",
    f"Among all who are covered. {_LIMITS}",
    partial(along, x="age_band", value="share", **_SHARE),
    protected=_FEW,
)
CONDITIONS = Table(
    Query("burden.multimorbidity", by="year", fixed=_EVERYONE, order="conditions"),
    "Number of chronic conditions at the end of {year}",
    "A condition counts from its first record on.",
    {"conditions": "Conditions", "persons": "Persons", "population": "Of", "share": "Share:.2%"},
)
COMBINATIONS = {
    name: Chart(
        Query("burden.combinations", fixed={"conditions": size}, order="cases DESC, combination", limit=15),
        f"The commonest {name} of chronic conditions",
        lambda rows: "".join(
            f"Persons who have these, and perhaps others, at the end of {year}." for year in set(rows.frame["year"])
        ),
        partial(basic.bars, label="combination", value="cases", title="Persons"),
    )
    for name, size in (("pairs", 2), ("triples", 3))
}
