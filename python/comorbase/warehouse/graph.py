"""A study's steps, SQL and Python, in an order in which they can run."""

import importlib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from comorbase.errors import UserError, did_you_mean
from comorbase.study import Study
from comorbase.warehouse.catalog import catalog, macros
from comorbase.warehouse.steps import Step
from comorbase.warehouse.user_views import user_steps

# Each subject's planner, and the section of the study that turns it on.
SUBJECTS = {
    "ingest": "source",
    "codes": "codes",
    "analyses.cohorts": "cohorts",
    "analyses.indices": "cohorts",  # each cohort has its own index options
    "analyses.phenotypes": "phenotypes",
    "analyses.comparison": "phenotypes",
    "analyses.pairs": "phenotypes",
    "analyses.subgroups": "subgroups",
    "analyses.risk": "risk",
}
ROW_COUNTS = "quality.tables"
"""Built as early as possible, since a source that shrank stops the refresh."""


def build_graph(study: Study) -> list[Step]:
    """The built-in steps, then the user's own SQL."""
    steps: list[Step] = []
    for subject, section in SUBJECTS.items():
        if getattr(study, section) is not None:
            planned = importlib.import_module(f"comorbase.{subject}.plan").plan(study)
            steps += [step.within(section) for step in planned]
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
