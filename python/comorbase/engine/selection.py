"""What --select applies, holds back and leaves out.

One set of settings describes a whole warehouse. So a section changes whole or not at all, and what sections share, such
as the seed or a code list, changes for all of them or for none.
"""

from typing import TYPE_CHECKING, Any

from comorbase import analyses
from comorbase.engine import graph
from comorbase.engine.fingerprints import Fingerprint, changed_keys, flat, plain
from comorbase.engine.provenance import listed

if TYPE_CHECKING:
    from comorbase.engine.planning import Plan

LEFT_OUT = Fingerprint("left out", None, {}, {})
"""Stands for a step that --select passed over before it ever ran."""


class Selection:
    def __init__(self, plan: "Plan", chosen: set[str]) -> None:
        self._plan = plan
        self._then = plan.provenance.settings
        self._now: dict[str, Any] = plain(plan.study, plan.study.folder)
        self._now["spark"].pop("config")  # it may hold credentials
        self._shared: dict[str, set[str]] = {}
        """The changed keys and files that each section's steps use."""
        self.left_out: set[str] = set()
        """The sections that have never run, and do not now."""
        self.held: set[str] = set()
        """The sections that stay as they are."""
        self.waiting: dict[str, str] = {}
        """Those of them that have changes, each with a step that has."""
        if plan.select:
            self._decide(chosen)

    @property
    def passed_over(self) -> str:
        """The sections that have changes waiting or have never run, in words."""
        return listed(f"[{section}]" for section in sorted({*self.waiting, *self.left_out}))

    def settings(self) -> dict[str, Any]:
        """The settings behind the tables, once the refresh is done."""
        kept = set(self.waiting) | {key.partition(".")[0] for section in self.waiting for key in self._shared[section]}
        off: dict[str, Any] = {}
        for analysis, settings in analyses.parts("settings"):
            if analysis.section in self.waiting:
                kept |= settings.KEYS.keys()
            if analysis.section in self.left_out:
                off |= {key: field.default for key, (_, field) in settings.KEYS.items()}
        old = {key: self._then[key] for key in kept & self._then.keys()}
        return self._now | old | off | {"held_back": sorted(self.waiting)}

    def _decide(self, chosen: set[str]) -> None:
        plan = self._plan
        python = [step for step in plan.steps if step.run]
        old = {name: r.fingerprint for name, r in plan.published.items() if r.fingerprint != LEFT_OUT}
        running = {step.section for step in python if step.name in chosen or step.name in old}
        while True:
            needed = graph.with_upstream(plan.steps, chosen | {s.name for s in python if s.section in running})
            if not (more := {step.section for step in python if step.name in needed} - running):
                break
            running |= more
        self.left_out = {step.section for step in python} - running
        if not self._then:
            return
        now = {step.name: plan.own_fingerprint(step) for step in plan.steps if step.section not in self.left_out}
        hashes = {(path, sha) for found in (*old.values(), *now.values()) for path, sha in found.files.items()}
        one_each = dict(hashes)
        files = {path for path, sha in hashes if one_each[path] != sha}
        changed = set(changed_keys(self._now, self._then))
        for section in running:
            names = [step.name for step in python if step.section == section]
            both = [side[name] for side in (old, now) for name in names if name in side]
            self._shared[section] = {key for found in both for key, _ in flat(found.settings) if key in changed}
            self._shared[section] |= {f"file {path}" for found in both for path in files.intersection(found.files)}
        self.held = running - {step.section for step in python if step.name in chosen}
        self.held -= {plan.published[name].works_for for name in plan.removed()}
        self.held -= {"source"} if plan.opt_outs_changed() else set()
        while disturbed := self.held & self._disturbed(old, now):
            self.held -= disturbed
        held = [step for step in python if step.section in self.held]
        self.waiting = {step.section: step.name for step in held if now[step.name].own_changes(old[step.name])}

    def _disturbed(self, old: dict[str, Fingerprint], now: dict[str, Fingerprint]) -> set[str]:
        """The sections that have a step that may have to run, or that share a change with one that is applied."""
        applied = {key for section, keys in self._shared.items() if section not in self.held for key in keys}
        disturbed = {section for section, keys in self._shared.items() if keys & applied}
        changing: set[str] = set()
        for step in (step for step in self._plan.steps if step.name in now):
            then = old.get(step.name)
            if (
                then is None
                or now[step.name].code != then.code
                or changing.intersection(step.reads)
                or self._plan.outdated(self._plan.published[step.name])
                or (step.section not in self.held and (step.volatile or now[step.name].own_changes(then)))
            ):
                changing.update(step.writes)
                disturbed.add(step.section)
        return disturbed
