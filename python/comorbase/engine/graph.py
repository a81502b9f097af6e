"""A study's steps, SQL and Python, in an order in which they can run."""

import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from comorbase import analyses
from comorbase.engine import keys
from comorbase.engine.sources import steps_of
from comorbase.engine.steps import Step
from comorbase.engine.users.queries import user_steps
from comorbase.errors import UserError, did_you_mean
from comorbase.modeling.catalog import catalog, macros
from comorbase.study import Study

ROW_COUNTS = "quality.tables"
"""Built as early as possible, since a source that shrank stops the refresh."""


def python_steps(study: Study, name: str) -> Iterator[Step]:
    """An analysis's steps for this study. A settings table that none of them writes gets a step of its own."""
    analysis = analyses.get(name)
    if not (analysis.always or getattr(study, analysis.section)):
        return
    tables = {r.name: r.keys for r in catalog().values() if r.keys and r.analysis == name}
    unclaimed = sorted(tables.keys() - {table for step in steps_of(name) for table in step.writes})
    fill = "comorbase.engine.context:fill_settings"
    fills = [Step(table.replace("settings.", f"{name}.fill_"), fill, writes=[table]) for table in unclaimed]
    for found in (*fills, *steps_of(name)):
        own = replace(found, section=analysis.section).also(keys=(k for w in found.writes for k in tables.get(w, ())))
        step = pkgutil.resolve_name(own.adapt)(study, own) if own.adapt else own
        if step and step.settings is None:
            settings = keys.declared(study, step)
            yield replace(step, settings=settings, files=[*keys.files_in(settings), *step.files])
        elif step:
            yield step


def build_graph(study: Study) -> list[Step]:
    """The built-in steps, then the user's own SQL."""
    steps = [step for name in analyses.NAMES for step in python_steps(study, name)]
    written = {name for step in steps for name in step.writes}
    steps += [Step.of(r) for r in catalog().values() if r.name not in written and r.schema != "meta"]
    steps.sort(key=lambda step: ROW_COUNTS not in step.writes)
    built_in = in_order(steps) + [Step.of(macro) for macro in macros()]
    taken = {name for step in built_in for name in step.writes} | catalog().keys()
    return built_in + in_order(user_steps(study.folder, taken))


def writers(steps: Iterable[Step]) -> dict[str, Step]:
    """The step that makes each view and table."""
    found: dict[str, Step] = {}
    for step in steps:
        for name in step.writes:
            if found.setdefault(name, step) is not step:
                raise UserError(f"{name} would be made twice, by {found[name].name} and {step.name}. Rename one.")
    return found


def in_order(steps: Sequence[Step]) -> list[Step]:
    """Each step after those that it reads from, and otherwise as given."""
    writer = writers(steps)
    if len({step.name for step in steps}) < len(steps):
        raise ValueError("two steps share a name")
    done: dict[str, Step] = {}

    def visit(step: Step, trail: tuple[str, ...]) -> None:
        if step.name in trail:
            circle = " reads ".join([*trail[trail.index(step.name) :], step.name])
            raise UserError(f"These views read each other in a circle: {circle}. Remove one of the references.")
        if step.name not in done:
            for name in step.reads:
                if name in writer:
                    visit(writer[name], (*trail, step.name))
            done[step.name] = step

    for step in steps:
        visit(step, ())
    return list(done.values())


def _names(step: Step) -> list[str]:
    return [step.name, *step.writes, *filter(None, [step.section])]


def selected(steps: Sequence[Step], patterns: Sequence[str]) -> set[str]:
    """The steps that --select names: by a section of the study, a schema, a view, a step, or a pattern with *."""
    chosen: set[str] = set()
    for pattern in patterns:
        found = {
            step.name
            for step in steps
            if any(fnmatchcase(name, pattern) or name.startswith(pattern + ".") for name in _names(step))
        }
        if not found:
            names = {name for step in steps for name in _names(step)}
            advice = did_you_mean(pattern, names) or " `comorbase refresh --dry-run` lists the steps that would run."
            raise UserError(f'--select "{pattern}" names no section, view or step of this study.{advice}')
        chosen |= found
    writer = writers(steps)
    for step in reversed(steps):  # asking for a view asks for what fills it
        if step.name in chosen and step.relation is not None:
            chosen |= {writer[name].name for name in step.reads if name in writer and _same_subject(name, step)}
    return chosen


def _same_subject(name: str, step: Step) -> bool:
    return name.partition(".")[0] in ("work", "settings", step.name.partition(".")[0])


def with_upstream(steps: Sequence[Step], names: set[str]) -> set[str]:
    """These steps and all that they depend on."""
    writer, needed = writers(steps), set(names)
    for step in reversed(steps):
        if step.name in needed:
            needed |= {writer[name].name for name in step.reads if name in writer}
    return needed
