"""Check [phenotypes] against the data, and put it in the tables that the fixed SQL reads."""

from datetime import date, timedelta

from comorbase.analyses.phenotypes.settings import PERIOD_KEYS, Periods, Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.errors import UserError

SUBJECT = "phenotypes"
USUAL_FLOOR, LOWEST_FLOOR = 200, 5

POSSIBLE: dict[str, tuple[Periods, ...]] = {
    "shared": ("first_stay", "calendar", "order"),
    "shifted": ("first_stay", "order"),
    "order": ("order",),
    "none": (),
}
"""The periods that each calendar allows, the default first."""
REMEDY = {
    "shifted": "the dates are shifted for each person. Use feature_months and target_months, which count from each "
    "person's first stay",
    "order": "the stays have an order but no dates. Use feature_stays, or give no period keys",
    "none": "the data have neither dates nor an order of stays. Remove the period keys to count itemsets only",
}


@step(
    "phenotypes.settings",
    reads="store.source codes.categories store.diagnoses work.code_categories",
    writes="settings.phenotype_periods settings.phenotype_targets",
    keys="chosen_periods min_target_persons study.seed",
)
def choose_periods(ctx: Context[Phenotypes]) -> None:
    section, asked = ctx.settings, ctx.settings.chosen_periods
    [(calendar, data_start, data_end, has_roles)] = ctx.rows(
        "SELECT calendar, data_start, data_end, has_roles FROM store.source"
    )
    if asked is not None and asked not in POSSIBLE[calendar]:
        raise UserError(
            f'{ctx.study.path.name}: [phenotypes] asks for periods = "{asked}", but the calendar is "{calendar}": '
            f"{REMEDY[calendar]}."
        )
    if len(ctx.rows("SELECT DISTINCT system FROM codes.categories")) > 1:
        raise Skip(
            "the diagnoses mix ICD-9 and ICD-10, so the clusters would be coding eras. Give [source] a crosswalk (the "
            "CMS GEM file), or read one system only."
        )
    periods = asked or next(iter(POSSIBLE[calendar]), None)
    if periods == "calendar":
        _check_span(ctx, section, data_start, data_end)
    elif asked is None and calendar == "shared":
        ctx.note(
            SUBJECT,
            "no periods are given, so they count from each person's first stay, with no washout. For the paper's "
            "design set washout_start, feature_start, target_start and target_end.",
        )
    _count_left_out(ctx, periods)

    unused = {key: None for kind, keys in PERIOD_KEYS.items() if kind != periods for key in keys}
    found = {"periods": periods or "none", "has_roles": bool(has_roles), "seed": ctx.study.seed}
    ctx.write_settings("settings.phenotype_periods", **found, **unused)
    if periods:
        usual, lowest = (section.min_target_persons or floor for floor in (USUAL_FLOOR, LOWEST_FLOOR))
        ctx.write_settings("settings.phenotype_targets", usual_floor=usual, lowest_floor=lowest)


def _check_span(ctx: Context[Phenotypes], section: Phenotypes, data_start: date | None, data_end: date | None) -> None:
    """The rules still apply to a period that the data cover in part, but they mean less than they say."""
    key = "washout_start" if section.washout_start else "feature_start"
    if data_start and getattr(section, key) < data_start:
        ctx.note(SUBJECT, f"{key} is before data_start ({data_start}), so that period is shorter than it seems.")
    if data_end and section.target_end and section.target_end - timedelta(days=1) > data_end:
        ctx.note(SUBJECT, f"target_end is after data_end ({data_end}), so the target period is shorter than it seems.")


def _count_left_out(ctx: Context[Phenotypes], periods: Periods | None) -> None:
    unmapped = "code_key NOT IN (SELECT code_key FROM work.code_categories)"
    unusable = {unmapped: "their code lies in no category"}
    if periods == "order":
        unusable["stay_key IS NULL"] = "they belong to no stay, and periods go by the order of stays"
    for condition, reason in unusable.items():
        [(count,)] = ctx.rows(f"SELECT count(*) FROM store.diagnoses WHERE {condition}")
        if count:
            ctx.note(SUBJECT, f"{count:,} of the registry's diagnoses cannot be used: {reason}.")
