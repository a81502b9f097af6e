"""Fill the meta schema: the warehouse's record of its views and runs."""

import json
import re
import tomllib
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from comorbase import analyses
from comorbase.engine import empty_warehouse
from comorbase.engine.context import PUBLISHED
from comorbase.engine.provenance import HELD_BACK
from comorbase.engine.records import insert
from comorbase.modeling.catalog import Relation, catalog
from comorbase.sqltext import literal
from comorbase.study import Study
from comorbase.warehouse import database
from comorbase.warehouse.database import Connection

if TYPE_CHECKING:
    from comorbase.engine.build import Build

HISTORY = ("meta.runs", "meta.view_history", "meta.size_history")
_SECRET = re.compile("secret|password|token|credential|key", re.IGNORECASE)
_TOML_STRING = re.compile(r""""{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*""")


def _meta() -> list[Relation]:
    return [relation for relation in catalog().values() if relation.schema == "meta"]


def begin(con: Connection, has_published: bool) -> int:
    """Carry over the history so far, and give this run's number."""
    con.execute(f"INSERT INTO meta.format VALUES ({database.FORMAT_VERSION})")
    for name in HISTORY if has_published else ():
        con.execute(f"INSERT INTO {name} BY NAME SELECT * FROM {PUBLISHED}.{name}")
    [(run_id,)] = con.execute("SELECT coalesce(max(run_id), 0) + 1 FROM meta.runs").fetchall()
    return int(run_id)


def last_run(con: Connection) -> str:
    """What tells the published warehouse from an earlier or a later one."""
    return str(con.execute(f"SELECT max(run_id), max(finished) FROM {PUBLISHED}.meta.runs").fetchall())


def finish(build: "Build", started: datetime, libraries: dict[str, str]) -> None:
    build.save()
    _views(build)
    notes = [(record.step, *note) for record in build.records for note in record.notes]
    selection = build.plan.selection
    notes += [(step, section, HELD_BACK) for section, step in selection.waiting.items()]
    insert(build.con, "meta.notes", notes)
    for measure, query in (size for analysis in analyses.every().values() for size in analysis.sizes.items()):
        build.con.execute(f"INSERT INTO meta.size_history SELECT {build.run_id}, {literal(measure)}, * FROM ({query})")
    finished = datetime.now(UTC)
    details = (selection.settings() | {"layout": empty_warehouse.layout()}, build.files, libraries, build.ran)
    times = [f"{moment:%Y-%m-%d %H:%M:%S}" for moment in (started, finished)]
    seconds = round((finished - started).total_seconds(), 2)
    text = without_secrets(build.study)
    if passed_over := selection.passed_over:
        text = f"# --select did not apply this text to {passed_over}. meta.runs.settings has what was used.\n{text}"
    insert(build.con, "meta.runs", [(build.run_id, *times, seconds, text, *map(json.dumps, details))])


def without_secrets(study: Study) -> str:
    """The study file's text, with the credentials in Spark's configuration blanked out."""
    secrets = [str(value) for key, value in study.spark.config.items() if _SECRET.search(key) and value]

    def blanked(string: re.Match[str]) -> str:
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(f"text = {string[0]}")["text"] in secrets:
                return '"(hidden)"'
        return string[0]

    return _TOML_STRING.sub(blanked, study.text)


def _views(build: "Build") -> None:
    """A fixed view has the version of its file. One made for this study counts its own changes."""
    query = "SELECT name, version, sql FROM meta.view_history ORDER BY run_id"
    last = {name: (version, sql) for name, version, sql in build.con.execute(query).fetchall()}
    reads = {step.name: step.reads for step in build.plan.steps}
    made = [(relation, None, None) for relation in _meta()]
    views, history = [], []
    for relation, step, rows in made + [(o.relation, r.step, o.rows) for r in build.records for o in r.outputs]:
        sql = relation.sql or None
        old_version, old_sql = last.get(relation.name, (0, ""))
        version = relation.version or old_version + (sql != old_sql)
        if (version, sql) != (old_version, old_sql):
            history.append((relation.name, version, build.run_id, sql))
        upstream = json.dumps(list(relation.reads or reads.get(step or "", ())), ensure_ascii=False)
        views.append((relation.name, relation.kind, version, relation.description, sql, upstream, step, rows))
    insert(build.con, "meta.views", sorted(views))
    insert(build.con, "meta.view_history", history)
