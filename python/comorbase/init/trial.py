"""Read the source once as a refresh would, to check the mapping and to learn what the data can support."""

import tempfile
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import comorbase
from comorbase.init.histories import Histories, read_histories

_DAYS = "(SELECT unnest([start_date, end_date]) AS day FROM store.stays)"
_CATEGORIES = """
    SELECT category, count(DISTINCT person_key) FROM store.diagnoses JOIN store.codes USING (code_key)
    GROUP BY 1 ORDER BY 2 DESC, 1"""
_LEFT_OUT = "SELECT source, rows, action, rule FROM quality.rules WHERE action <> 'repaired' ORDER BY rows DESC, rule"


@dataclass(frozen=True)
class Facts:
    calendar: str
    kept: dict[str, int]
    """Rows by table."""
    left_out: list[tuple[str, int, str, str]]
    """Table, rows, rejected or dropped, and why."""
    persons: int
    deaths: int
    has_coverage: bool
    systems: list[str]
    first_day: date | None
    last_day: date | None
    """The span of the stays, without the stray dates at either end."""
    commonest: str | None
    """The disease category that most persons have."""
    persons_by_category: dict[str, int]
    histories: Histories

    def having(self, *categories: str) -> int:
        return sum(self.persons_by_category.get(category, 0) for category in categories)


def try_source(text: str, folder: Path) -> Facts:
    """Ingest with this study text into a warehouse that is then deleted. Its paths must be absolute."""
    with tempfile.TemporaryDirectory(prefix=".comorbase-init-", dir=folder, ignore_cleanup_errors=True) as temporary:
        study = Path(temporary, "study.toml")
        study.write_text(text, encoding="utf-8")
        comorbase.refresh(study, select=["ingest", "codes.categories"], quiet=True)
        with comorbase.connect(study, functions=False) as con:

            def ask(query: str) -> list[tuple]:
                return con.execute(query).fetchall()

            [(calendar, has_coverage)] = ask("SELECT calendar, coverage_given FROM store.source")
            [(persons, deaths)] = ask("SELECT count(*), count(*) FILTER (died) FROM store.persons")
            [(first, last)] = ask(f"SELECT quantile_disc(day, 0.001), quantile_disc(day, 0.999) FROM {_DAYS}")
            categories = dict(ask(_CATEGORIES))
            diseases = {category for (category,) in ask("SELECT category FROM codes.categories WHERE NOT o_to_z")}
            return Facts(
                calendar=calendar,
                kept=dict(ask("SELECT source, rows_kept FROM quality.tables")),
                left_out=ask(_LEFT_OUT),
                persons=persons,
                deaths=deaths,
                has_coverage=has_coverage,
                systems=[system for (system,) in ask("SELECT DISTINCT system FROM store.codes ORDER BY 1")],
                first_day=first,
                last_day=last,
                commonest=next((category for category in categories if category in diseases), None),
                persons_by_category=categories,
                histories=read_histories(con, persons, has_coverage),
            )
