"""Find a saved model's instances, labels and features in another warehouse, by the steps that found them in training.

The warehouse is attached read-only. The steps run in memory, each when its result is first asked for.
"""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import BaseModel, ValidationError

from comorbase.analyses.risk.model_file import ModelFile, damaged
from comorbase.analyses.risk.settings import Risk
from comorbase.engine import graph
from comorbase.engine.context import Context
from comorbase.engine.progress import Progress
from comorbase.engine.steps import Skip, Step
from comorbase.errors import UserError, did_you_mean
from comorbase.modeling.catalog import Relation, catalog, seen_through
from comorbase.sqltext import qualified, quote
from comorbase.study import Study, study_class
from comorbase.warehouse import database
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection

if TYPE_CHECKING:
    from comorbase.engine.build import Build


def _paths(value: Any) -> Iterator[Path]:
    value = vars(value) if isinstance(value, BaseModel) else value
    if isinstance(value, Path):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from _paths(inner)


def study_of(
    con: Connection, saved: ModelFile, file: Path, cohort: str | None, changes: dict[str, Any]
) -> tuple[Study, bool]:
    """The site's source with the model's definitions, and whether the cohort is one that the warehouse holds."""
    [(text,)] = con.execute(f"SELECT arg_max(study, run_id) FROM {ALIAS}.meta.runs").fetchall()
    site, name = tomllib.loads(text), cohort or str(saved.risk.get("cohort"))
    cohorts = {name: saved.cohort} if saved.cohort else {}
    if is_own := bool(cohort) or not (saved.cohort or saved.built_in):
        cohorts = site.get("cohorts", {})
        if name not in cohorts:
            why = "" if cohort else " The model's was entered from a table of persons, which does not travel."
            advice = (
                did_you_mean(name, cohorts) or " Define it in the study and refresh, or name another with --cohort."
            )
            raise UserError(f'The warehouse has no cohort "{name}".{why}{advice}')
    tables: dict[str, Any] = {key: site[key] for key in ("source", "seed", "threads") if key in site}
    tables |= {"codes": saved.codes, "cohorts": cohorts, "risk": saved.risk | {"cohort": name} | changes}
    try:
        study = study_class().model_validate(tables)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(file, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if any(_paths([study.codes, study.risk, {} if is_own else study.cohorts])):
        raise damaged(file, "it names another file")
    study._path = file
    return study, is_own


class Site:
    """Stands in for a refresh. The registry's tables are the warehouse's; those of the analyses are made anew."""

    spark, holds_rows = None, False

    def __init__(self, con: Connection, study: Study, analyses: Iterable[str], quiet: bool) -> None:
        self.con, self.study, self.progress = con, study, Progress(quiet)
        self.relations: dict[str, Relation] = {}
        self._analyses = set(analyses)
        self._writers = graph.writers(step for name in self._analyses for step in graph.python_steps(study, name))
        self._held = {name for (name,) in con.execute(f"SELECT name FROM {ALIAS}.meta.views").fetchall()}

    def seen_through(self, names: Iterable[str]) -> set[str]:
        return seen_through(names, self.relations)

    def _context(self, step: Step) -> Context[Risk]:
        for relation in (catalog()[name] for name in step.writes if name in catalog()):
            database.create(self.con, relation)
            self.relations[relation.name] = relation
        return Context(cast("Build", self), step, database.private_folder())

    def give(self, name: str, rows: Any) -> None:
        """Fill a table in place of its step."""
        self._context(Step(name, writes=[name], section="risk")).write(name, rows)

    def _run(self, step: Step) -> None:
        self.provide(*step.reads)
        self.progress.begin(step.name, 0, 1)
        context = self._context(step)
        try:
            step.function()(context)
        except Skip as skip:
            raise UserError(f"The model cannot be judged on this warehouse. {skip}") from None
        context.close()
        self.relations |= {relation.name: relation for relation in context.defined}

    def _borrow(self, name: str) -> None:
        if name not in self._held:
            raise UserError(
                f"The warehouse lacks {name}, since an earlier comorbase built it. Run `comorbase refresh`."
            )
        self.con.execute(
            f"CREATE SCHEMA IF NOT EXISTS {quote(name.partition('.')[0])}; "
            f"CREATE VIEW {qualified(name)} AS FROM {ALIAS}.{qualified(name)}"
        )
        self.relations[name] = catalog().get(name) or Relation(name, "table", "", ())

    def provide(self, *names: str) -> None:
        for name in names:
            relation = catalog().get(name)
            if name in self.relations:
                continue
            if name in self._writers:
                self._run(self._writers[name])
            elif relation and relation.analysis in self._analyses:
                self.provide(*relation.reads)
                database.create(self.con, relation)
                self.relations[name] = relation
            else:
                self._borrow(name)
