"""Whether, and for how long, the persons of the comparison can be followed."""

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError
from comorbase.models.shared.coverage import unknown_end


@step("comparison.follow_up", reads="store.source work.coverage_end", writes="settings.comparison")
def follow_up(ctx: Context[Phenotypes]) -> None:
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    if ctx.settings.follow_up_end is not None and calendar != "shared":
        raise UserError(
            f"{ctx.study.path.name}: [phenotypes] follow_up_end is a calendar date, but the calendar is "
            f'"{calendar}". Remove the key: each person is then followed for as long as the data allow.'
        )
    [(reason,)] = ctx.rows(unknown_end(death=False))
    if reason:
        ctx.note("comparison", f"Mortality and later incidence are withheld. {reason}")
    timed = calendar in ("shared", "shifted") and not reason
    ctx.write_settings("settings.comparison", timed=timed, shared_calendar=calendar == "shared")
