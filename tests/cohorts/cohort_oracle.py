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
        person.periods, gap = [(first, last)], rng.randint(first + 1, last - 5)
        if rng.random() < 0.3:
            person.periods = [(first, gap), (gap + rng.randint(2, 5), last)]
        for n, end in enumerate(sorted(rng.sample(range(first, last + 1), rng.randint(0, 7))), 1):
            start = max(first, end - rng.choice([0, 0, 1, 2, 5, 12]))
            stay = Row(id=f"{person.id}-{n}", start=start, end=end, kind=rng.choice(["in", "in", "outpatient"]))
            person.stays.append(stay)
            for code in rng.sample(["I500", "I509", "I219", "C509", "E119", "J189"], rng.randint(1, 3)):
                day = end if rng.random() < 0.7 else rng.randint(start, end)
                role = rng.choice(["primary", "secondary"])
                had = rng.choice([True, True, False, None])
                person.records.append(Row(kind="diagnosis", code=code, day=day, stay=stay, role=role, had=had))
            if rng.random() < 0.3:
                code = rng.choice(["FNG05", "JAK00"])
                person.records.append(Row(kind="procedure", code=code, day=rng.randint(start, end), stay=stay))
        for _ in range(rng.randint(0, 8)):
            code = rng.choice(["C03CA01", "A10BA02"])
            more = {"supply": rng.choice([None, 1, 3, 10]), "dose": rng.choice([20, 40, 80])}
            person.records.append(Row(kind="drug", code=code, day=rng.randint(first, last), stay=None, **more))
        for _ in range(rng.randint(0, 4)):
            person.records.append(Row(kind="lab", value=rng.randint(46, 50), day=rng.randint(first, last), stay=None))
        persons.append(person)
    return persons


def tables(persons):
    def of(kind, columns):
        return [
            {"person_id": p.id, "date": on(r.day), **columns(r)} for p in persons for r in p.records if r.kind == kind
        ]

    return {
        "persons": [
            {
                "person_id": p.id,
                "sex": p.sex,
                "birth_date": p.birth,
                "death_date": on(p.death),
                "school": p.id[-1] < "4",
            }
            for p in persons
        ],
        "coverage": [
            {"person_id": p.id, "observed_from": on(first), "observed_to": on(last)}
            for p in persons
            for first, last in p.periods
        ],
        "entries": [{"person_id": p.id, "index_date": on(day)} for p in persons for day in listed(p)],
        "stays": [
            {"stay_id": s.id, "person_id": p.id, "start_date": on(s.start), "end_date": on(s.end), "kind": s.kind}
            for p in persons
            for s in p.stays
        ],
        "diagnoses": of(
            "diagnosis", lambda r: {"stay_id": r.stay.id, "code": r.code, "role": r.role, "present_on_admission": r.had}
        ),
        "procedures": of("procedure", lambda r: {"stay_id": r.stay.id, "code": r.code}),
        "drugs": of("drug", lambda r: {"atc": r.code, "days_supply": r.supply, "dose": r.dose}),
        "labs": of("lab", lambda r: {"test": "hba1c", "value": r.value, "unit": "mmol/mol"}),
    }


def listed(person):
    """The person's days in the table of entries."""
    number = int(person.id[1:])
    return [number % 37, 20 + number % 23][: number % 3]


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
    merged = [
        Row(place=n, start=stays[0].start, end=max(s.end for s in stays), stays=stays)
        for n, stays in enumerate(groups, 1)
    ]
    return {stay.id: episode for episode in merged for stay in episode.stays}


def matches(record, rule):
    if record.kind == "lab":
        return all(holds(record.value, rule[key]) for key, holds in SIGNS.items() if key in rule)
    return (
        record.code.startswith(tuple(rule[record.kind]))
        and ("role" not in rule or record.role == rule["role"])
        and ("present_on_admission" not in rule or record.had == rule["present_on_admission"])
        and ("where" not in rule or record.dose >= rule["where"]["dose"]["at_least"])
    )


def events(person, rule, episode_of, cohort):
    """The day and episode of each record of the rule. `timed` is whether that day is the record's own."""
    if "any_of" in rule:
        return [event for part in rule["any_of"] for event in events(person, part, episode_of, cohort)]
    records = [Row(kind="stay", day=s.end, stay=s) for s in person.stays if of_kind(s, rule.get("stay"))]
    records += [record for record in person.records if record.kind in rule and matches(record, rule)]
    found = []
    for record in records:
        day, episode = record.day, record.stay and episode_of[record.stay.id]
        from_arrival = record.kind == "diagnosis" and record.had is not False
        if episode and day == record.stay.end and cohort.get("dated_by") != "admission":
            day = episode.end
        elif episode and day == record.stay.end and (from_arrival or record.kind == "stay"):
            day = episode.start
        timed = record.kind not in ("diagnosis", "stay") or rule.get("present_on_admission") is False
        undated = from_arrival and day == episode.end
        found.append(Row(day=day, episode=episode, timed=timed, undated=undated, record=record))
    return found


def treatment(purchases, options):
    """The last day of each episode of purchases, by its first."""
    ends, first = {}, None
    for purchase in sorted(purchases, key=lambda purchase: purchase.day):
        if first is None or purchase.day > ends[first]:
            first = purchase.day
        supply = purchase.record.supply or options.get("days_supply", 0)
        ends[first] = max(ends.get(first, 0), purchase.day + supply + options["gap_days"])
    return ends


def last_stay(episode):
    """Of two episodes with an event on one day, the index is the one whose last stay began later."""
    return max((stay.end, stay.start) for stay in episode.stays)[::-1] if episode else ()


def holding(person, day, episode_of, cohort):
    """The episode of the stay that is under way on the day."""
    stays = [s for s in person.stays if s.start <= day <= s.end and of_kind(s, cohort.get("index_stay", ["in"]))]
    return episode_of[max(stays, key=lambda s: (s.end > day, s.start, s.end)).id] if stays else None


def occurrences(person, cohort, episode_of):
    """(day, episode, last day of treatment)."""
    rule, ends = cohort["entry"], {}
    found = events(person, rule, episode_of, cohort)
    by_day = dict.fromkeys([(rule["date"] - ORIGIN).days] if "date" in rule else listed(person) * ("table" in rule))
    if "on_treatment" in cohort:
        ends = treatment(found, cohort["on_treatment"])
        by_day, found = dict.fromkeys(ends), []
    for event in sorted(found, key=lambda event: last_stay(event.episode)):
        if event.episode is None or event.day == min(other.day for other in found if other.episode is event.episode):
            by_day[event.day] = event.episode
    ordered = [(day, by_day[day] or holding(person, day, episode_of, cohort), ends.get(day)) for day in sorted(by_day)]
    which = rule.get("occurrence", "every" if "table" in rule else "first")
    named = {"first": ordered[:1], "last": ordered[-1:], "every": ordered}
    return named[which] if which in named else ordered[which - 1 : which]


def meets(person, rule, entry):
    inside = []
    unit = "stay" if {"start_stay", "end_stay"} & set(rule) else "day"
    window = range(rule.get(f"start_{unit}", -999), rule.get(f"end_{unit}", 1))
    for event in events(person, rule, entry.episode_of, entry.cohort):
        offset = event.day - entry.day if unit == "day" else event.episode.place - entry.episode.place
        if offset in window or (event.undated and event.episode is entry.episode and 0 in window):
            inside.append((event.day, event.episode))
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
        for day, episode, treated_to in occurrences(person, cohort, episode_of):
            period = next((period for period in person.periods if period[0] <= day <= period[1]), None)
            entry = Row(person=person, day=day, episode=episode, episode_of=episode_of, period=period, cohort=cohort)
            entry.treated_to = treated_to
            entries.append(entry)
    tests = {
        "entry": lambda e, _: e.period,
        "index_start": lambda e, limit: on(e.day) >= limit,
        "index_end": lambda e, limit: on(e.day) < limit,
        "min_age": lambda e, limit: age(e.person.birth, on(e.day)) >= limit,
        "max_age": lambda e, limit: age(e.person.birth, on(e.day)) <= limit,
        "sex": lambda e, sex: e.person.sex == sex,
        "prior_coverage_days": lambda e, days: e.day - days >= e.period[0],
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


def before_and_after(entry, rule, start):
    """Whether the event came by the start, and the days on which it came after."""
    found = events(entry.person, rule, entry.episode_of, entry.cohort)
    later = [event for event in found if event.day > start and (event.timed or event.episode is not entry.episode)]
    return len(later) < len(found), {event.day for event in later}


def follow(entry, outcome, cohort):
    """Walk forward a day at a time, to (days, status); None if the entry is not followed."""
    person, index = entry.person, entry.episode
    rules = [*cohort.get("include", []), *cohort.get("exclude", [])]
    rules += [rule for name, rule in cohort.get("covariates", {}).items() if name in cohort.get("strata", [])]
    landmark = outcome.get("landmark_days", max([0, *(rule.get("end_day", 1) - 1 for rule in rules)]))
    operated = any(
        "procedure" in part and {"start_stay", "end_stay"} & set(rule) and rule.get("end_stay", 1) > 0
        for rule in rules
        for part in rule.get("any_of", [rule])
    )
    from_discharge = "readmission" in outcome or "discharged_alive" in cohort or operated
    start = (index.end if index and from_discharge else entry.day) + landmark
    prior, later = before_and_after(entry, outcome, start)
    for stay in (stay for stay in person.stays if of_kind(stay, outcome.get("readmission"))):
        if stay.start > start or (
            stay.start == start and index and not landmark and last_stay(entry.episode_of[stay.id]) > last_stay(index)
        ):
            later.add(stay.start)
    censored = [day for rule in cohort.get("censor", []) for day in before_and_after(entry, rule, entry.day)[1]]
    treated = [] if entry.treated_to is None else [entry.treated_to]
    last = min([entry.period[1], start + outcome.get("max_days", 999), *censored, *treated])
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
