"""The columns that describe an id or a stay: age, sex and the order of stays."""

import duckdb

from comorbase.errors import UserError
from comorbase.ingest.words import meaning
from comorbase.readers.files import tidy, tidy_sql
from comorbase.scoring.inputs import Source
from comorbase.sqltext import literal

_YEARS = "TRY_CAST(replace(rtrim(trim(age), '+'), ',', '.') AS DOUBLE)"
_DASHED = r"regexp_replace(trim(moment), '^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])$', '\1-\2-\3')"
_DAY = f"TRY_CAST({_DASHED} AS TIMESTAMP)"
_NUMBER = "TRY_CAST(moment AS DOUBLE)"


def _refuse(con: duckdb.DuckDBPyConnection, source: Source, column: str, wrong: str, advice: str) -> None:
    for (text,) in con.execute(f"SELECT {column} FROM score_rows WHERE {wrong} LIMIT 1").fetchall():
        place = source.first(f"{column} = {literal(text)}")
        raise UserError(f'{place}: "{source.columns.others[column][1]}" holds "{text}". {advice}')


def has_dates(con: duckdb.DuckDBPyConnection) -> bool:
    return bool(con.execute(f"SELECT 1 FROM score_rows WHERE {_DAY} IS NOT NULL LIMIT 1").fetchall())


def facts(con: duckdb.DuckDBPyConnection, source: Source) -> dict[str, tuple[str, str]]:
    """Check those columns. Gives for each fact its aggregate function and its SQL over score_rows."""
    found = {}
    if source.columns.age:
        wrong = f"{tidy_sql('age')} IS NOT NULL AND NOT coalesce({_YEARS} BETWEEN 0 AND 150, false)"
        _refuse(con, source, "age", wrong, "--age needs years, from 0 to 150.")
        found["years"] = "max", f"if(isfinite({_YEARS}), {_YEARS}, NULL)"
    if source.columns.sex:
        texts = con.execute("SELECT DISTINCT sex FROM score_rows ORDER BY 1").fetchall()
        meant = {text: meaning("sex", text) if tidy(text) else "" for (text,) in texts}
        for text in (text for text in meant if meant[text] is None):
            _refuse(con, source, "sex", f"sex = {literal(text)}", "--sex needs F and M. Numbers differ by registry.")
        for name, sex in (("female", "F"), ("male", "M")):
            spellings = ", ".join(literal(text) for text in [sex, *meant] if meant.get(text, sex) == sex)
            found[name] = "bool_or", f"sex IN ({spellings})"
    if source.columns.order:
        moment = _DAY if has_dates(con) else _NUMBER
        advice = "--order needs a date such as 2019-03-31 in every row, or else a number in every row."
        _refuse(con, source, "moment", f"NOT coalesce(isfinite({moment}), false)", advice)
        _refuse(con, source, "stay", f"{tidy_sql('stay')} IS NULL", "--stay needs a value in every row.")
        found["moment"] = "min", moment
    return found
