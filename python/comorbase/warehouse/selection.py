"""What --select applies, holds back and leaves out.

One set of settings describes a whole warehouse. So a section changes whole or not at all, and what sections share, such
as the seed or a code list, changes for all of them or for none.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from comorbase.warehouse import graph
from comorbase.warehouse.fingerprints import Fingerprint, plain
from comorbase.warehouse.provenance import SEEDED, listed, section_of

if TYPE_CHECKING:
    from comorbase.warehouse.survey import Survey

LEFT_OUT = Fingerprint("left out", None, {}, {})
"""Stands for a step that --select passed over before it ever ran."""

SOURCE_KEYS = {"crosswalk": "codes", "titles": "codes", "deaths_end": "cohorts", "death_follow_up_days": "cohorts"}
"""The keys of [source] that another section's steps use."""
COHORT_KEYS = ("entry", "include", "exclude", "keep")
"""What an analysis of a cohort takes from its section, and not from its tables."""


class Selection:
    def __init__(self, survey: "Survey", chosen: set[str]) -> None:
        self._survey = survey
        self._then = survey.provenance.settings
        self._now: dict[str, Any] = plain(survey.study, survey.study.folder)
        self._now["spark"].pop("config")  # it may hold credentials
        self._shared: dict[str, set[str]] = {}
        self.left_out: set[str] = set()
        """The sections that have never run, and do not now."""
        self.held: set[str] = set()
        """The sections that stay as they are."""
        self.waiting: dict[str, str] = {}
        """Those of them that have changes, each with a step that has."""
        if survey.select:
            self._decide(chosen)

    @property
    def passed_over(self) -> str:
        """The sections that have changes waiting or have never run, in words."""
        return listed(f"[{section}]" for section in sorted({*self.waiting, *self.left_out}))

    def settings(self) -> dict[str, Any]:
        """The settings behind the tables, once the refresh is done."""
        kept = set(self.waiting) | {key for section in self.waiting for key in self._shared[section]}
        kept |= {"indices"} if "cohorts" in self.waiting else set()
        off: dict[str, Any] = dict.fromkeys(self.left_out.intersection(SEEDED))
        off |= {"cohorts": {}, "indices": {}} if "cohorts" in self.left_out else {}
        old = {key: self._then[key] for key in kept & self._then.keys()}
        return self._now | old | off | {"held_back": sorted(self.waiting)}

    def _decide(self, chosen: set[str]) -> None:
        survey = self._survey
        python = [step for step in survey.steps if step.run]
        old = {name: r.fingerprint for name, r in survey.published.items() if r.fingerprint != LEFT_OUT}
        running = {step.section for step in python if step.name in chosen or step.name in old}
        while True:
            needed = graph.with_upstream(survey.steps, chosen | {s.name for s in python if s.section in running})
            if not (more := {step.section for step in python if step.name in needed} - running):
                break
            running |= more
        self.left_out = {step.section for step in python} - running
        if not self._then or survey.provenance.mixed:
            return
        now = {step.name: survey.own_fingerprint(step) for step in survey.steps if step.section not in self.left_out}
        hashes = {(path, sha) for found in (*old.values(), *now.values()) for path, sha in found.files.items()}
        one_each = dict(hashes)
        files = {path for path, sha in hashes if one_each[path] != sha}
        for section in running:
            names = [step.name for step in python if step.section == section]
            both = [side[name] for side in (old, now) for name in names if name in side]
            self._shared[section] = set(self._shared_changes(section, both, files))
        self.held = running - {step.section for step in python if step.name in chosen}
        self.held -= set(map(section_of, survey.removed())) | ({"source"} if survey.opt_outs_changed() else set())
        while disturbed := self.held & self._disturbed(old, now):
            self.held -= disturbed
        held = [step for step in python if step.section in self.held]
        self.waiting = {step.section: step.name for step in held if now[step.name].own_changes(old[step.name])}

    def _shared_changes(self, section: str, steps: list[Fingerprint], files: set[str]) -> Iterator[str]:
        """What has changed, of the things that this section may share with another."""
        then, now = self._then, self._now
        yield from (f"file {path}" for step in steps for path in files.intersection(step.files))
        if section in SEEDED and then["seed"] != now["seed"]:
            yield "seed"
        if _changed(then["codes"], now["codes"]).intersection(key for step in steps for key in _keys(step.settings)):
            yield "codes"
        for key in _changed(then["source"], now["source"]) & SOURCE_KEYS.keys():
            if section in ("source", SOURCE_KEYS[key]):
                yield f"source {key}"
        for name in _changed(_rules(then["cohorts"]), _rules(now["cohorts"])):
            if section == "cohorts" or name == (now[section] if section in SEEDED else {}).get("cohort"):
                yield f"cohort {name}"

    def _disturbed(self, old: dict[str, Fingerprint], now: dict[str, Fingerprint]) -> set[str]:
        """The sections that have a step that may have to run, or that share a change with one that is applied."""
        applied = {key for section, keys in self._shared.items() if section not in self.held for key in keys}
        disturbed = {section for section, keys in self._shared.items() if keys & applied}
        changing: set[str] = set()
        for step in (step for step in self._survey.steps if step.name in now):
            then = old.get(step.name)
            if (
                then is None
                or now[step.name].code != then.code
                or changing.intersection(step.reads)
                or self._survey.outdated(self._survey.published[step.name])
                or (step.section not in self.held and (step.volatile or now[step.name].own_changes(then)))
            ):
                changing.update(step.writes)
                disturbed.add(step.section)
        return disturbed


def _changed(then: dict[str, Any], now: dict[str, Any]) -> set[str]:
    return {key for key in then.keys() | now.keys() if then.get(key) != now.get(key)}


def _rules(cohorts: dict[str, Any]) -> dict[str, Any]:
    return {name: [cohort.get(key) for key in COHORT_KEYS] for name, cohort in cohorts.items()}


def _keys(value: Any) -> Iterator[str]:
    """The keys at any depth of a step's settings. The named code lists that it reaches are among them."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _keys(inner)
