"""Small registries for the phenotype tests, and the paper's assignment as it is printed."""

import numpy as np
import pandas as pd

ORDERED = '[source]\npath = "data"\ncalendar = "order"\n'
UNORDERED = '[source]\npath = "data"\ncalendar = "none"\n'
ONLY_PHENOTYPES = "[phenotypes]\ndefault_index_codes = 0\npair_categories = 0\n"
CODES = [f"{letter}{number}" for letter in "CKLM" for number in range(10, 99)]


def two_stays(first, later, items):
    """Stays and diagnoses from persons-by-items matrices. An item is a category, with p or s if there are roles."""
    persons = np.arange(len(first))
    stays = pd.DataFrame({"person_id": np.tile(persons, 2), "sequence": np.repeat([1, 2], len(persons))})
    rows, columns = np.nonzero(np.vstack([first, later]))
    diagnoses = pd.DataFrame({"stay_id": rows, "code": np.array([item[:3] for item in items])[columns]})
    if len(items[0]) > 3:
        diagnoses["role"] = np.array(["primary" if item[3] == "p" else "secondary" for item in items])[columns]
    return {"stays": stays.assign(stay_id=stays.index), "diagnoses": diagnoses}


def literal_loop(baskets, candidates, min_support):
    """Assign everything, drop the first weak feature, and start again."""
    candidates = list(candidates)
    held = [[candidate for candidate in candidates if set(basket).issuperset(candidate)] for basket in baskets]
    while True:
        takers = {candidate: [] for candidate in candidates}
        for person, basket in enumerate(baskets):
            unused = set(basket)
            for candidate in held[person]:
                if candidate in takers and unused.issuperset(candidate):
                    unused.difference_update(candidate)
                    takers[candidate].append(person)
        weak = next((candidate for candidate in candidates if len(takers[candidate]) < min_support), None)
        if weak is None:
            return takers
        candidates.remove(weak)


def rows(con, query):
    return con.execute(query).fetchall()


def notes(con):
    """What the refresh said about settings that it adjusted and steps that it skipped."""
    said = "SELECT message FROM meta.notes UNION SELECT skipped FROM meta.steps WHERE skipped IS NOT NULL"
    return " ".join(message for (message,) in rows(con, said))
