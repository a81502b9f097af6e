"""Cohorts and outcomes as plain loops over one person at a time, and a registry crowded with ties to try them on.

Days are integers here. The oracle reads the study's TOML tables and imports nothing from comorbase.
"""

import operator
import random
from datetime import date, timedelta
from types import SimpleNamespace as Row

ORIGIN = date(2000, 1, 1)
SIGNS = {"at_least": operator.ge, "above": operator.gt, "at_most": operator.le, "below": operator.lt}


def on(day):
    return None if day is None else ORIGIN + timedelta(day)


def registry(seed, size=250):
    """Everything happens within 60 days, so that most windows have events on their edges."""
    rng = random.Random(seed)
    persons = []
    for number in range(size):
        first, last = rng.randint(0, 10), rng.randint(40, 60)
        death = rng.randint(20, last) if rng.random() < 0.3 else None
        last = last if death is None else death
        birth = on(rng.randint(0, 60))
        birth = birth.replace(year=rng.choice([1936, 1940, 1980]))
        person = Row(id=f"p{number}", sex=rng.choice(["F", "M", None]), birth=birth, first=first, last=last)
        person.death, person.stays, person.records = death, [], []
        for n, end in enumerate(sorted(rng.sample(range(first, last + 1), rng.randint(0, 7))), 1):
            start = max(first, end - rng.choice([0, 0, 1, 2, 5, 12]))
            stay = Row(id=f"{person.id}-{n}", start=start, end=end, kind=rng.choice(["in", "in", "out"]))
            person.stays.append(stay)
            for code in rng.sample(["I500", "I509", "I219", "C509", "E119", "J189"], rng.randint(1, 3)):
                day = end if rng.random() < 0.7 else rng.randint(start, end)
                role = rng.choice(["primary", "secondary"])
                person.records.append(Row(kind="diagnosis", code=code, day=day, stay=stay, role=role))
            if rng.random() < 0.3:
                code = rng.choice(["FNG05", "JAK00"])
                person.records.append(Row(kind="procedure", code=code, day=rng.randint(start, end), stay=stay))
        for _ in range(rng.randint(0, 8)):
            code = rng.choice(["C03CA01", "A10BA02"])
            person.records.append(Row(kind="drug", code=code, day=rng.randint(first, last), stay=None))
        for _ in range(rng.randint(0, 4)):
            person.records.append(Row(kind="lab", value=rng.randint(46, 50), day=rng.randint(first, last), stay=None))
        persons.append(person)
    return persons


def tables(persons):
    def of(kind, columns):
        return [
            {"person_id": p.id, "date": on(r.day), **columns(r)} for p in persons for r in p.records if r.kind == kind
        ]

    def coverage(p):
        return {"death_date": on(p.death), "observed_from": on(p.first), "observed_to": on(p.last)}

    return {
        "persons": [{"person_id": p.id, "sex": p.sex, "birth_date": p.birth, **coverage(p)} for p in persons],
        "stays": [
            {"stay_id": s.id, "person_id": p.id, "start_date": on(s.start), "end_date": on(s.end), "kind": s.kind}
            for p in persons
            for s in p.stays
        ],
        "diagnoses": of("diagnosis", lambda r: {"stay_id": r.stay.id, "code": r.code, "role": r.role}),
        "procedures": of("procedure", lambda r: {"stay_id": r.stay.id, "code": r.code}),
        "drugs": of("drug", lambda r: {"atc": r.code}),
        "labs": of("lab", lambda r: {"test": "hba1c", "value": r.value, "unit": "mmol/mol"}),
    }


def of_kind(stay, kinds):
    return kinds is True or stay.kind in (kinds or [])


def episodes(person, cohort):
    """Each stay's episode, by stay id."""
    groups, current = [], None
    for stay in sorted(person.stays, key=lambda stay: (stay.start, stay.end)):
        if not of_kind(stay, cohort.get("merge_transfers")):
            groups.append([stay])
        elif current and stay.start <= max(s.end for s in current) + cohort.get("transfer_gap_days", 0):
            current.append(stay)
        else:
            current = [stay]
            groups.append(current)
    merged = [Row(place=n, end=max(s.end for s in stays), stays=stays) for n, stays in enumerate(groups, 1)]
    return {stay.id: episode for episode in merged for stay in episode.stays}


def events(person, rule, episode_of):
    """(day, episode or None) for each record of the rule."""
    if "any_of" in rule:
        return [event for part in rule["any_of"] for event in events(person, part, episode_of)]
    found = [(stay.end, stay) for stay in person.stays if of_kind(stay, rule.get("stay"))]
    for record in (record for record in person.records if record.kind in rule):
        if record.kind == "lab":
            wanted = all(holds(record.value, rule[key]) for key, holds in SIGNS.items() if key in rule)
        else:
            wanted = record.code.startswith(tuple(rule[record.kind]))
        if wanted and ("role" not in rule or record.role == rule["role"]):
            found.append((record.day, record.stay))
    return [
        (episode_of[stay.id].end if day == stay.end else day, episode_of[stay.id]) if stay else (day, None)
        for day, stay in found
    ]


def last_stay(episode):
    """Of two episodes with an event on one day, the index is the one whose last stay began later."""
    return max((stay.end, stay.start) for stay in episode.stays)[::-1] if episode else ()


def occurrences(person, rule, episode_of):
    found = events(person, rule, episode_of)
    by_day = {}
    for day, episode in sorted(found, key=lambda event: last_stay(event[1])):
        if episode is None or day == min(other for other, same in found if same is episode):
            by_day[day] = episode
    ordered = sorted(by_day.items(), key=lambda item: item[0])
    which = rule.get("occurrence", "first")
    named = {"first": ordered[:1], "last": ordered[-1:], "every": ordered}
    return named[which] if which in named else ordered[which - 1 : which]


def meets(person, rule, entry):
    inside = []
    unit = "stay" if {"start_stay", "end_stay"} & set(rule) else "day"
    for day, episode in events(person, rule, entry.episode_of):
        offset = day - entry.day if unit == "day" else episode.place - entry.episode.place
        if rule.get(f"start_{unit}", -999) <= offset < rule.get(f"end_{unit}", 1):
            inside.append((day, episode))
    counts = {
        "records": len(inside),
        "days": len({day for day, _ in inside}),
        "occasions": len({("stay", episode.place) if episode else day for day, episode in inside}),
    }
    return counts[rule.get("count", "occasions")] >= rule.get("min_count", 1)


def age(birth, day):
    return day.year - birth.year - ((day.month, day.day) < (birth.month, birth.day))


def select(persons, cohort):
    """The entries that are left after the entry event and after each criterion."""
    entries = []
    for person in persons:
        episode_of = episodes(person, cohort)
        for day, episode in occurrences(person, cohort["entry"], episode_of):
            entries.append(Row(person=person, day=day, episode=episode, episode_of=episode_of))
    tests = {
        "entry": lambda e, _: e.person.first <= e.day <= e.person.last,
        "index_start": lambda e, limit: on(e.day) >= limit,
        "index_end": lambda e, limit: on(e.day) < limit,
        "min_age": lambda e, limit: age(e.person.birth, on(e.day)) >= limit,
        "max_age": lambda e, limit: age(e.person.birth, on(e.day)) <= limit,
        "sex": lambda e, sex: e.person.sex == sex,
        "prior_coverage_days": lambda e, days: e.day - days >= e.person.first,
        "discharged_alive": lambda e, _: e.person.death != (e.episode.end if e.episode else e.day),
    }
    steps = [entries]
    for key in (key for key in tests if key in cohort):
        steps.append([entry for entry in steps[-1] if tests[key](entry, cohort[key])])
    for key, wanted in (("include", True), ("exclude", False)):
        for rule in cohort.get(key, []):
            steps.append([entry for entry in steps[-1] if meets(entry.person, rule, entry) == wanted])
    if "keep" in cohort:
        ordered = reversed(steps[-1]) if cohort["keep"] == "first" else steps[-1]
        steps.append(list({entry.person.id: entry for entry in ordered}.values()))
    return steps


def follow(entry, outcome, cohort):
    """Walk forward a day at a time, to (days, status); None if the entry is not followed."""
    person, index = entry.person, entry.episode
    start = (index.end if index and "readmission" in outcome else entry.day) + outcome.get("landmark_days", 0)
    found = events(person, outcome, entry.episode_of)
    later = {day for day, episode in found if day > start and (episode is None or episode is not index)}
    prior = any(day <= start or (episode is not None and episode is index) for day, episode in found)
    for stay in (stay for stay in person.stays if of_kind(stay, outcome.get("readmission"))):
        if stay.start > start or (
            stay.start == start and index and last_stay(entry.episode_of[stay.id]) > last_stay(index)
        ):
            later.add(stay.start)
    last = min(person.last, start + outcome.get("max_days", 999))
    if "follow_up_end" in cohort:
        last = min(last, (cohort["follow_up_end"] - ORIGIN).days - 1)
    if last < start or (prior and outcome.get("first_ever")):
        return None
    for day in range(start, last + 1):
        if day in later:
            return day - start, "event"
        if day == person.death:
            return day - start, "event" if outcome.get("death") else "death"
    return last - start, "censored"
