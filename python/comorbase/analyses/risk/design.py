"""Put the cohort, the windows and the split into the tables that the instance SQL reads."""

from comorbase.analyses.codes.members import members, other_members
from comorbase.analyses.risk.plan import delay_days, with_cohort
from comorbase.analyses.risk.settings import WINDOW_KEYS, Risk
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.errors import UserError
from comorbase.models.shared.expressions import draw_limit

DIABETES_LISTS = ("type2_diabetes", "type1_diabetes", "polycystic_ovary_syndrome", "gestational_diabetes")
DIABETES_DRUGS = ("non_insulin_glucose_lowering", "metformin", "glucose_lowering_with_other_uses")


def _calendar(ctx: Context[Risk]) -> str:
    return ctx.rows("SELECT calendar FROM store.source")[0][0]


def _refuse_shifted(ctx: Context[Risk], key: str, remedy: str) -> None:
    if _calendar(ctx) == "shifted":
        raise UserError(
            f"{ctx.study.path.name}: [risk] {key} is a calendar date, but the source's dates are shifted for each "
            f"person. {remedy}"
        )


@step(
    "risk.define_cohort",
    reads="store.source",
    writes="settings.risk_cohort work.risk_diabetes_codes work.risk_diabetes_drugs",
    keys="cohort study.source.death_follow_up_days study.source.deaths_end",
    adapt=with_cohort,
)
def define_cohort(ctx: Context[Risk]) -> None:
    if (calendar := _calendar(ctx)) in ("order", "none"):
        raise Skip(f'Risk models need dated windows, but the calendar is "{calendar}". Give the stays their dates.')
    name, delay = ctx.settings.cohort, delay_days(ctx.study)
    row = {"cohort": name, "built_in": delay is None, "delay_days": delay or 0}
    row["from_discharge"] = delay is not None and ctx.study.cohorts[name].from_discharge
    ctx.write("settings.risk_cohort", [row | vars(ctx.study.source)])
    if delay:
        ctx.note("risk", f"The rules of [cohorts.{name}] look {delay} days ahead, so an entry counts only after them.")
    if delay is not None:
        return
    where = "the built-in cohort of [risk]"
    codes = [{"code_key": m.code_key, "kind": kind} for kind in DIABETES_LISTS for m in members(ctx, kind, where)]
    ctx.write("work.risk_diabetes_codes", codes)
    drugs, metformin, other_use = (other_members(ctx, spec, where, "atc") for spec in DIABETES_DRUGS)
    rows = [{"atc": atc, "metformin": atc in metformin, "other_use": atc in other_use} for atc in drugs]
    ctx.write("work.risk_diabetes_drugs", rows)
    if not drugs:
        ctx.note("risk", "No drug has an ATC code in A10B, so the type 2 diabetes cohort rests on diagnoses alone.")


@step("risk.define_windows", reads="store.source", writes="settings.risk_windows", keys=[WINDOW_KEYS, "start windows"])
def define_windows(ctx: Context[Risk]) -> None:
    risk = ctx.settings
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


@step(
    "risk.define_split",
    reads="store.source",
    writes="settings.risk_split",
    keys="origin validation_share test_share study.seed",
)
def define_split(ctx: Context[Risk]) -> None:
    risk = ctx.settings
    if risk.test_from:
        _refuse_shifted(ctx, "test_from", "Remove it to split by person alone.")
    # Under the calendar most persons have windows on both sides of the date, so the draw still picks the test persons.
    late_entrants = risk.test_from is not None and risk.origin != "calendar"
    drawn = 1 - risk.test_share if late_entrants else 1
    row = {
        "seed": ctx.study.seed,
        "train_below": draw_limit((1 - risk.test_share - risk.validation_share) / drawn),
        "validation_below": draw_limit((1 - risk.test_share) / drawn),
        "late_entrants": late_entrants,
    }
    ctx.write_settings("settings.risk_split", **row)
