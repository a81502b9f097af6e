"""Which diseases are compared, and for how long their persons are followed."""

from comorbase.codes.members import categories
from comorbase.errors import UserError
from comorbase.warehouse.context import Context


def follow_up(ctx: Context) -> None:
    assert ctx.study.phenotypes is not None
    end = ctx.study.phenotypes.follow_up_end
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    if end is not None and calendar != "shared":
        raise UserError(
            f"{ctx.study.path.name}: [phenotypes] follow_up_end is a calendar date, but the calendar is "
            f'"{calendar}". Remove the key: each person is then followed for as long as the data allow.'
        )
    ctx.write("settings.comparison", [{"follow_up_end": end}])


def index_codes(ctx: Context) -> None:
    settings = ctx.study.phenotypes
    assert settings is not None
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
