"""The report's methods for the burden of disease."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.analyses.burden.settings import CONDITIONS, EVERY
from comorbase.report.code_lists import Uses
from comorbase.report.page import Material


def _burden(s: SimpleNamespace, data: Material) -> Iterator[str]:
    for basis in data("burden.basis").itertuples():
        if basis.denominator == "counts":
            yield (
                f"A first diagnosis counted as new from {s.washout_days:,} days after the registry began. Time at risk "
                "was the population's count in each year, less the time of those already diagnosed."
            )
        else:
            yield (
                f"A person was at risk of a first diagnosis after {s.washout_days:,} days of unbroken coverage, or "
                "from birth, until that diagnosis or the end of coverage. Time was split exactly by year and age."
            )
        if basis.denominator == "none":
            yield "The data gave no denominator, so only cases were counted."
            continue
        yield "Rates have exact Poisson limits."
        if len(data("burden.prevalence")):
            yield "Prevalence is the share ever diagnosed among those covered on 31 December, with Wilson's limits."
        if len(data("burden.standardised")):
            yield (
                f"Both were directly standardised to {basis.standard}, at ages {basis.standardised_ages}, with Fay "
                "and Feuer's gamma limits."
            )
    if len(data("burden.multimorbidity")):
        source = "" if s.conditions else ", from the code lists of Quan et al. (Medical Care 2005;43:1130-9)"
        names = ", ".join(sorted(s.conditions or CONDITIONS))
        yield f"Multimorbidity counted these chronic conditions{source}: {names}."


def code_lists(s: SimpleNamespace, data: Material) -> Uses:
    yield "burden diseases", [disease for disease in s.diseases if disease != EVERY]
    if len(data("burden.multimorbidity")):
        for name, spec in (s.conditions or CONDITIONS).items():
            yield f"burden conditions {name}", spec if isinstance(spec, str | list | dict) else vars(spec)


METHODS = {"Burden of disease": _burden}
