"""Put the cohort, the windows and the split into the tables that the instance SQL reads."""

from comorbase.analyses.risk.plan import DIABETES_DRUGS, DIABETES_LISTS, delay_days, settings
from comorbase.codes.members import members, other_members
from comorbase.errors import UserError
from comorbase.warehouse.context import Context
from comorbase.warehouse.expressions import draw_limit
from comorbase.warehouse.steps import Skip


def _calendar(ctx: Context) -> str:
    return ctx.rows("SELECT calendar FROM store.source")[0][0]


def _refuse_shifted(ctx: Context, key: str, remedy: str) -> None:
    if _calendar(ctx) == "shifted":
        raise UserError(
            f"{ctx.study.path.name}: [risk] {key} is a calendar date, but the source's dates are shifted for each "
            f"person. {remedy}"
        )


def define_cohort(ctx: Context) -> None:
    if (calendar := _calendar(ctx)) in ("order", "none"):
        raise Skip(f'Risk models need dated windows, but the calendar is "{calendar}". Give the stays their dates.')
    name, delay = settings(ctx.study).cohort, delay_days(ctx.study)
    ctx.write("settings.risk_cohort", [{"cohort": name, "built_in": delay is None, "delay_days": delay or 0}])
    if delay:
        ctx.note("risk", f"The rules of [cohorts.{name}] look {delay} days ahead, so an entry counts only after them.")
    if delay is not None:
        return
    where = "the built-in cohort of [risk]"
    codes = [{"code_key": m.code_key, "kind": kind} for kind in DIABETES_LISTS for m in members(ctx, kind, where)]
    ctx.write("work.risk_diabetes_codes", codes)
    drugs, metformin = (other_members(ctx, spec, where, "atc") for spec in DIABETES_DRUGS)
    ctx.write("work.risk_diabetes_drugs", [{"atc": atc, "metformin": atc in metformin} for atc in drugs])
    if not drugs:
        ctx.note("risk", "No drug has an ATC code in A10B, so the type 2 diabetes cohort rests on diagnoses alone.")


def define_windows(ctx: Context) -> None:
    risk = settings(ctx.study)
    if risk.start:
        _refuse_shifted(ctx, "start", 'Remove it, and set anchor = "index" or "first_stay".')
    rows = []
    for number in range(risk.windows):
        end = number * risk.step_months + (0 if risk.origin == "index" else risk.observation_months)
        target = end + risk.buffer_months
        rows.append(
            {
                "number": number + 1,
                "anchor": risk.origin,
                "start": risk.start,
                "observation_from": end - risk.observation_months,
                "observation_to": end,
                "target_from": target,
                "target_to": target + (0 if risk.target_days else risk.target_months),
                "target_days": risk.target_days or 0,
            }
        )
    ctx.write("settings.risk_windows", rows)


def define_split(ctx: Context) -> None:
    risk = settings(ctx.study)
    if risk.test_from:
        _refuse_shifted(ctx, "test_from", "Remove it to split by person alone.")
    # Under the calendar most persons have windows on both sides of the date, so the draw still picks the test persons.
    late_entrants = risk.test_from is not None and risk.origin != "calendar"
    drawn = 1 - risk.test_share if late_entrants else 1
    row = {
        "seed": ctx.study.seed,
        "train_below": draw_limit((1 - risk.test_share - risk.validation_share) / drawn),
        "validation_below": draw_limit((1 - risk.test_share) / drawn),
        "test_from": risk.test_from,
        "late_entrants": late_entrants,
    }
    ctx.write("settings.risk_split", [row])
