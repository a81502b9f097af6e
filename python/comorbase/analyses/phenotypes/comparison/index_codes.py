"""Which diseases are compared, and for how long their persons are followed."""

from comorbase.analyses.codes.members import categories
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError


@step("comparison.follow_up", reads="store.source", writes="settings.comparison")
def follow_up(ctx: Context[Phenotypes]) -> None:
    end = ctx.settings.follow_up_end
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    if end is not None and calendar != "shared":
        raise UserError(
            f"{ctx.study.path.name}: [phenotypes] follow_up_end is a calendar date, but the calendar is "
            f'"{calendar}". Remove the key: each person is then followed for as long as the data allow.'
        )
    ctx.write_settings("settings.comparison")


@step(
    "comparison.index_codes",
    reads="store.codes store.source codes.categories work.comparison_candidates",
    writes="settings.index_codes",
    keys="index_codes default_index_codes study.codes",
)
def index_codes(ctx: Context[Phenotypes]) -> None:
    settings = ctx.settings
    titles = dict(ctx.rows("SELECT category, title FROM codes.categories"))
    named = settings.index_codes
    if named is None:
        commonest = "SELECT category FROM work.comparison_candidates ORDER BY persons DESC, category LIMIT ?"
        named = [category for (category,) in ctx.rows(commonest, [settings.default_index_codes])]
        if settings.default_index_codes and not named:
            ctx.note("comparison", "No category falls in several clusters, so no phenotypes are compared.")
    rows = []
    for code in dict.fromkeys(
        code.upper() if code.upper() in titles and code not in ctx.study.codes else code for code in named
    ):
        plain = code in titles and code not in ctx.study.codes
        held = [code] if plain else categories(ctx, code, "[phenotypes] index_codes")
        if not held:
            ctx.note(code, f"Nobody has {code}, so it has no phenotypes to compare.")
        elif not plain:
            ctx.note(code, f"Phenotypes are made of whole categories, so {code} stands for all of {', '.join(held)}.")
        title = titles[held[0]] if len(held) == 1 else ", ".join(held)
        rows += [{"index_code": code, "title": title, "category": category} for category in held]
    ctx.write("settings.index_codes", rows)
