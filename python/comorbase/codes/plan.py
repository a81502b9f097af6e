"""The steps that describe the data's codes, and what other steps need to notice a changed code list."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from comorbase.study import Study
from comorbase.study.codes import LIST_SYSTEMS, CodeSpec, CodeTable
from comorbase.warehouse.steps import Step

_DATA = Path(__file__).parent / "data"
BUILTIN_FILES = [_DATA / name for name in ("lists.toml", "charlson.toml", "elixhauser.toml")]
OUTLINE_FILES = [_DATA / name for name in ("icd9_outline.tsv", "icd10_outline.tsv", "dagger_pairs.tsv")]


def _entries(spec: CodeSpec) -> Iterator[str]:
    if isinstance(spec, CodeTable):
        for system in LIST_SYSTEMS:
            yield from getattr(spec, system) or []
    else:
        yield from [spec] if isinstance(spec, str) else spec


def _named(study: Study, specs: tuple[CodeSpec | None, ...]) -> dict[str, CodeSpec]:
    """The study's lists that these reach. A file may name any of them."""
    if not specs:
        return dict(study.codes)
    reached: dict[str, CodeSpec] = {}
    waiting = [spec for spec in specs if spec is not None]
    while waiting:
        spec = waiting.pop()
        if isinstance(spec, CodeTable) and spec.file:
            return dict(study.codes)
        for name in (entry.strip().removeprefix("!").strip() for entry in _entries(spec)):
            if name in study.codes and name not in reached:
                reached[name] = study.codes[name]
                waiting.append(reached[name])
    return reached


def _plain(spec: CodeSpec | None) -> Any:
    if isinstance(spec, CodeTable):
        return spec.model_dump(mode="json", exclude={"file"}) | {"file": spec.file}
    return spec


def list_settings(study: Study, *specs: CodeSpec | None) -> Any:
    """These lists and the named ones that they reach, for a step's settings. With no specs, every named list."""
    named = _named(study, specs)
    return [list(map(_plain, specs)), {name: _plain(named[name]) for name in sorted(named)}]


def list_files(study: Study, *specs: CodeSpec | None) -> list[Path]:
    """The files behind these lists, the built-in ones included. With no specs, those of every named list."""
    reached = [*specs, *_named(study, specs).values()]
    return [*sorted({spec.file for spec in reached if isinstance(spec, CodeTable) and spec.file}), *BUILTIN_FILES]


def plan(study: Study) -> list[Step]:
    crosswalk, titles = study.source.crosswalk, study.source.titles
    return [
        Step(
            "codes.outline",
            run="comorbase.codes.steps:write_categories",
            reads=["store.codes", "store.source"],
            writes=["codes.categories", "codes.dagger_pairs"],
            files=[*OUTLINE_FILES, *filter(None, [titles])],
            args=[titles],
        ),
        Step(
            "codes.translate",
            run="comorbase.codes.steps:write_translations",
            reads=["store.codes"],
            writes=["work.codes_translations"],
            files=[crosswalk] if crosswalk else [],
            args=[crosswalk],
        ),
        Step(
            "codes.resolve",
            run="comorbase.codes.steps:write_lists",
            reads=["store.codes", "store.procedures"],
            writes=["work.codes_members"],
            settings=list_settings(study),
            files=list_files(study),
        ),
    ]
