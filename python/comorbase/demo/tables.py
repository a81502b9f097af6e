"""One batch of synthetic persons as the registry's tables and the tables of the truth."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from comorbase.demo import courses, hospital, measurements, treatments
from comorbase.demo.diabetes import OUTCOMES, add_complications
from comorbase.demo.people import People, draw_people
from comorbase.demo.world import CODES, PLANTED, POPULATION, TESTS, Array

BATCH = 25_000
"""Persons drawn at a time. Each batch has its own random streams, so the threads do not affect the data."""
_STAY_IDS_PER_BATCH = 1_000_000


def _dates(days: Array, missing: Array | None = None) -> pa.Array:
    return pa.array(days.astype(np.int32), mask=missing).view(pa.date32())


def _named(places: Array, names: Sequence[str] | pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(places.astype(np.int32), names, safe=False)


def draw_batch(
    batch: int, count: int, seed: int, enrich: str | None, share: float, labs: bool, drugs: bool
) -> dict[str, pa.Table]:
    """The tables of one batch, by the path of their file."""
    rng, lab_rng, drug_rng, course_rng = np.random.default_rng([seed, batch]).spawn(4)
    people = draw_people(count, enrich, share, rng)
    stays = hospital.draw_stays(people, rng)
    stays, secondary, risks = add_complications(people, stays, hospital.draw_secondary(people, stays, rng), rng)
    kind, start = hospital.admissions(people, stays, rng)
    secondary, starts = treatments.add_effect(people, stays, secondary, np.random.default_rng([seed, batch, 1, 1]))
    coded, code, role = hospital.diagnoses(stays, secondary)
    operated, procedure = hospital.draw_procedures(stays, rng)

    sampled = stays
    stays, kind, start, (coded, code, role), operated = courses.add_visits(
        people, stays, kind, start, (coded, code, role), operated, course_rng
    )

    numbers = pa.array(np.arange(count) + batch * BATCH + 1).cast(pa.string())
    ids = pc.binary_join_element_wise("P", pc.utf8_lpad(numbers, 8, "0"), "")
    stay_ids = np.arange(len(start)) + (batch + 1) * _STAY_IDS_PER_BATCH
    tables = {
        "data/persons": {
            "person_id": ids,
            "sex": _named(people.female, ["M", "F"]),
            "birth_date": _dates(people.birth),
            "death_date": _dates(people.death, people.death > people.leaves),
            "region": _named(people.region, list(POPULATION["regions"])),
            "observed_from": _dates(people.arrives),
            "observed_to": _dates(people.last),
            "education": _named(people.education, ["basic", "secondary", "higher"]),
        },
        "data/stays": {
            "stay_id": stay_ids,
            "person_id": ids.take(stays.person),
            "start_date": _dates(start),
            "end_date": _dates(stays.day),
            "kind": _named(kind, hospital.KINDS),
            "died": stays.day == people.death[stays.person],
        },
        "data/diagnoses": {
            "person_id": ids.take(stays.person[coded]),
            "stay_id": stay_ids[coded],
            "code": _named(code, CODES),
            "role": _named(role, ["primary", "secondary"]),
        },
        "data/procedures": {
            "person_id": ids.take(stays.person[operated]),
            "stay_id": stay_ids[operated],
            "code": _named(procedure, hospital.PROCEDURES),
        },
        "truth/classes": _classes(people, ids),
        "truth/risks": {
            "outcome": _named(risks.outcome, list(OUTCOMES)),
            "person_id": ids.take(risks.person),
            "observation_end": _dates(risks.observation_end),
            "risk": risks.risk.astype(np.float32),
            "prior": risks.prior,
            "label": risks.label,
        },
    }
    if labs:
        person, days, test, value = measurements.draw_labs(people, sampled, lab_rng)
        tables["data/labs"] = {
            "person_id": ids.take(person),
            "date": _dates(days),
            "test": _named(test, TESTS),
            "value": value,
            "unit": pa.array([lab["unit"] for lab in measurements.LABS.values()]).take(test),
        }
    if drugs:
        person, days, atc = treatments.with_starts(measurements.draw_drugs(people, drug_rng), starts)
        tables["data/drugs"] = {
            "person_id": ids.take(person),
            "date": _dates(days),
            "atc": _named(atc, treatments.ALL_DRUGS),
        }
    return {name: pa.table(columns) for name, columns in tables.items()}


def _classes(people: People, ids: pa.Array) -> pa.Table:
    parts, last = [], people.last
    for code, patients in people.patients.items():
        reached = patients.onset <= last[patients.person]
        columns = {
            "index_code": pa.repeat(code, reached.sum()),
            "person_id": ids.take(patients.person[reached]),
            "onset": _dates(patients.onset[reached]),
            "class": pa.array(list(PLANTED["diseases"][code]["classes"])).take(patients.group[reached]),
        }
        parts.append(pa.table(columns))
    return pa.concat_tables(parts)
