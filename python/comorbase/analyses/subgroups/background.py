"""The age, sex, year and site of a disease's persons, which the structure test allows for."""

import re

import numpy as np

from comorbase.engine.context import Context
from comorbase.errors import UserError, did_you_mean
from comorbase.sqltext import quote
from comorbase.udf.nuisance import Background

_SITE = re.compile(r"(hospital|hosp|site|care_?site|clinic|facility|centre|center)_?(id|code|name|no|number)?", re.I)
_TABLES = ("core.stays", "core.persons")


def site_column(ctx: Context, wanted: str | None) -> tuple[str, str]:
    """The view and the column that hold the site: the one named, or one that is called so, or else the region."""
    held = [(table, column) for table in _TABLES for column in ctx.columns(table)]
    if wanted is None:
        return next((pair for pair in held if _SITE.fullmatch(pair[1])), ("core.persons", "region"))
    for table, column in held:
        if column.lower() == wanted.lower():
            return table, column
    raise UserError(
        f'{ctx.study.path.name}: [subgroups] site: neither the stays nor the persons have a column "{wanted}".'
        f"{did_you_mean(wanted, [column for _, column in held])} "
        f'To take it from the source, add keep = ["{wanted}"] under [source.stays] or [source.persons].'
    )


def background(ctx: Context, index_code: str, site: tuple[str, str]) -> Background:
    """In the order of person_key. The site of a stay is that of the first stay that ends on or after the index date."""
    table, column = site
    order = " ORDER BY coalesce(s.end_date < e.index_date, false), s.sequence" * (table == "core.stays")
    query = f"""SELECT e.age, coalesce(e.sex, '') AS sex,
            CASE WHEN (SELECT calendar FROM store.source) = 'shared' THEN year(e.index_date) END AS year,
            dense_rank() OVER (ORDER BY first(s.{quote(column)}::VARCHAR{order})) AS site
        FROM work.subgroup_eligible AS e LEFT JOIN {table} AS s USING (person_key)
        WHERE e.index_code = ? GROUP BY person_key, e.age, e.sex, e.index_date ORDER BY person_key"""
    persons = ctx.frame(query, [index_code])
    age, year = (persons[name].to_numpy(float, na_value=np.nan) for name in ("age", "year"))
    return Background(age, persons.sex.to_numpy(str), year, persons.site.to_numpy(int))
