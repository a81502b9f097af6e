"""First analyses that fit the data. One that the data cannot support is written as comments, with the reason."""

from datetime import date

from comorbase.init.draft import Block, Keys
from comorbase.init.trial import Facts

_ENOUGH_PERSONS = 500
_MIXED = "it needs one code system. Give the CMS GEM file as crosswalk in [source]"


def _month(day: date) -> int:
    return day.year * 12 + day.month - 1


def _first_of(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def span_of(facts: Facts) -> tuple[date, date] | None:
    """The whole months that the stays span, as their first and last day, where the dates are real."""
    if facts.calendar != "shared" or not facts.first_day or not facts.last_day:
        return None
    return _first_of(_month(facts.first_day)), date.fromordinal(_first_of(_month(facts.last_day) + 1).toordinal() - 1)


def propose(facts: Facts, span: tuple[date, date] | None) -> list[Block]:
    """The sections of the analyses, with periods inside the span."""
    months = (
        range(_month(span[0]) + (span[0].day > 1), _month(date.fromordinal(span[1].toordinal() + 1))) if span else None
    )
    return [_cohort(facts), _phenotypes(facts, months), _subgroups(facts, months), _risk(facts, months)]


def _block(name: str, about: str, keys: Keys, *obstacles: tuple[object, str]) -> Block:
    why = next((reason for applies, reason in obstacles if applies), None)
    return Block(name, f"{about} Off, since {why}." if why else about, keys, off=why is not None)


def _having(facts: Facts, *categories: str) -> int:
    return sum(facts.persons_by_category.get(category, 0) for category in categories)


def _cohort(facts: Facts) -> Block:
    name, codes = "heart_failure", "heart_failure"
    if not _having(facts, "I50", "428") and facts.commonest and len(facts.systems) == 1:
        name, codes = f"with_{facts.commonest.lower()}", facts.commonest
    keys: Keys = {"entry": {"diagnosis": codes, "occurrence": "first"}}
    if facts.deaths and facts.calendar in ("shared", "shifted"):
        keys["outcomes.death"] = True
    absent = codes == "heart_failure" and not _having(facts, "I50", "428")
    about = "An example of a cohort, with its attrition, Table 1 and comorbidity indices."
    return _block(f"cohorts.{name}", about, keys, (absent, "nobody has this diagnosis"))


def _phenotypes(facts: Facts, months: range | None) -> Block:
    keys: Keys = {}
    if months is not None and len(months) >= 2:
        # The paper's periods are 6, 3 and 3 years. Shorter data keep the proportions, or go without a washout.
        period = min(36, len(months) // 4) if len(months) >= 48 else len(months) // 2
        end = months.stop
        if len(months) >= 48:
            keys["washout_start"] = _first_of(end - 4 * period)
        keys |= {"feature_start": _first_of(end - 2 * period), "target_start": _first_of(end - period)}
        keys["target_end"] = _first_of(end)
    return _block(
        "phenotypes",
        "Which diseases go together. The paper searches with 30 trials.",
        keys | {"trials": 10},
        (facts.calendar == "none", "it needs dates or an order of stays"),
        (months is not None and len(months) < 2, "the data span less than two months"),
        (facts.returning < _ENOUGH_PERSONS, f"fewer than {_ENOUGH_PERSONS} persons have several stays"),
        (len(facts.systems) > 1, _MIXED),
    )


def _subgroups(facts: Facts, months: range | None) -> Block:
    keys: Keys = {"index_codes": [facts.commonest or "J45"]}
    if months is not None and len(months) >= 4:
        washout, window = min(24, len(months) // 4), min(48, len(months) * 2 // 5)
        keys |= {"index_start": _first_of(months.start + washout), "index_end": _first_of(months.stop - window)}
        keys |= {"washout_months": washout, "window_months": window}
    return _block(
        "subgroups",
        "Kinds of patient behind one disease, here the commonest. The paper takes 100 diseases and 100 resamples.",
        keys | {"resamples": 20},
        (len(facts.systems) > 1, _MIXED),
        (months is not None and len(months) < 4, "the data span less than four months"),
        (_having(facts, facts.commonest or "") < _ENOUGH_PERSONS, f"no disease has {_ENOUGH_PERSONS} persons"),
    )


def _risk(facts: Facts, months: range | None) -> Block:
    keys: Keys = {"anchor": "first_stay"}
    if months is not None and len(months) >= 39:
        # An instance takes 39 months, and each further one 3 more.
        instances = min(8, (len(months) - 36) // 3)
        keys = {"start": _first_of(months.stop - 36 - 3 * instances), "instances": instances}
    return _block(
        "risk",
        "Complications of type 2 diabetes. The paper searches with 30 trials.",
        keys | {"trials": 10},
        (facts.calendar not in ("shared", "shifted"), "it needs dates"),
        (months is not None and len(months) < 39, "its windows take 39 months. Shorten buffer_months"),
        (_having(facts, "E11", "250") < 2 * _ENOUGH_PERSONS, "few persons have diabetes. Name another cohort"),
        (not facts.has_coverage, "it needs to know when coverage ends"),
    )
