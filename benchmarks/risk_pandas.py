"""The risk features in vectorised pandas, as a peer for the feature SQL."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

TABLES = {
    "instances": "SELECT instance_key, person_key, observation_start, observation_end, since FROM work.risk_instances",
    "persons": "SELECT person_key, sex, birth_date FROM store.persons",
    "diagnoses": "SELECT person_key, code_key, date FROM store.diagnoses",
    "stays": "SELECT person_key, start_date, end_date AS date, kind FROM store.stays",
    "drugs": "SELECT person_key, date, atc AS drug FROM store.drugs",
    "labs": "SELECT person_key, date, test, unit, value FROM store.labs",
    "condition_codes": "FROM work.risk_condition_codes",
    "drug_codes": "FROM work.risk_drug_codes",
    "kinds": "SELECT item, name AS kind FROM work.risk_contacts_list WHERE item > 0",
    "series": "SELECT DISTINCT item, name AS test, detail AS unit FROM work.risk_labs_list",
}


def export(con, folder):
    for name, query in TABLES.items():
        con.sql(query).write_parquet(str(folder / f"{name}.parquet"))


def load(folder):
    """Only the columns and the years that the features need."""

    def read(name, **options):
        return pq.read_table(folder / f"{name}.parquet", **options).to_pandas(date_as_object=False)

    instances = read("instances")
    start, end = instances["observation_start"].min(), instances["observation_end"].max()
    starts = {"diagnoses": start - pd.DateOffset(years=4), "stays": start, "drugs": start, "labs": start}
    filters = {name: [("date", ">=", day.date()), ("date", "<", end.date())] for name, day in starts.items()}
    return {name: instances if name == "instances" else read(name, filters=filters.get(name)) for name in TABLES}


def merged(events, instances, start):
    """Any windows, as the SQL takes them: merge on the person, then filter."""
    rows = events.merge(instances[["person_key", "instance_key", start, "observation_end"]], on="person_key")
    yield rows[(rows["date"] >= rows[start]) & (rows["date"] < rows["observation_end"])]


def by_window(events, instances, start):
    """Only for windows that everyone shares: one mask for each window, and no merge."""
    size = max(events["person_key"].max(), instances["person_key"].max()) + 1
    for (first, end), group in instances.groupby([start, "observation_end"]):
        key = np.full(size, -1, np.int32)
        key[group["person_key"]] = group["instance_key"]
        rows = events[(events["date"] >= first) & (events["date"] < end)]
        rows = rows.assign(instance_key=key[rows["person_key"]], observation_end=end)
        yield rows[rows["instance_key"] >= 0]


def features(folder, listed, pair):
    """The matrix of instances by the listed features. pair is merged or by_window."""
    tables = load(folder)
    instances = tables["instances"]
    instances = instances.assign(history_start=instances["observation_end"] - pd.DateOffset(years=5))
    matrix = np.empty((len(instances), len(listed)), np.float32)
    matrix[:] = np.array([feature.absent for feature in listed], np.float32)

    def put(family, keys, items, **measures):
        for measure, values in measures.items():
            lookup = np.full(len(listed), -1)
            for column, feature in enumerate(listed):
                if (feature.family, feature.measure) == (family, measure):
                    lookup[feature.item] = column
            columns = lookup[items]
            matrix[np.asarray(keys)[columns >= 0], columns[columns >= 0]] = np.asarray(values)[columns >= 0]

    def grouped(rows):
        return rows.groupby(["instance_key", "item"], sort=False, as_index=False)

    rows = instances.merge(tables["persons"], on="person_key")
    end, born = rows["observation_end"].dt, rows["birth_date"].dt
    put(
        "demographics",
        rows["instance_key"],
        np.zeros(len(rows), int),
        age=end.year - born.year - (end.month * 100 + end.day < born.month * 100 + born.day),
        female=(rows["sex"] == "F").astype(float).where(rows["sex"].notna()),
        years=(rows["observation_end"] - rows["since"]).dt.days / 365.25,
    )

    events = tables["diagnoses"].merge(tables["condition_codes"], on="code_key")
    for rows in pair(events[["person_key", "date", "item"]], instances, "history_start"):
        put("conditions", rows["instance_key"], rows["item"], present=np.ones(len(rows)))

    events = tables["drugs"].merge(tables["drug_codes"], on="drug")
    for rows in pair(events[["person_key", "date", "item"]], instances, "observation_start"):
        sums = grouped(rows).size()
        put("drugs", sums["instance_key"], sums["item"], purchases=sums["size"])

    stays = tables["stays"]
    events = pd.concat([stays.assign(item=0), stays.merge(tables["kinds"], on="kind")], ignore_index=True)
    events["nights"] = (events["date"] - events["start_date"]).dt.days
    for rows in pair(events[["person_key", "date", "item", "nights"]], instances, "observation_start"):
        rows = rows.assign(ago=(rows["observation_end"] - rows["date"]).dt.days)
        sums = grouped(rows).agg(stays=("ago", "size"), nights=("nights", "sum"), days_since=("ago", "min"))
        put("contacts", sums["instance_key"], sums["item"], **sums[["stays", "nights", "days_since"]])

    events = tables["labs"].merge(tables["series"], on=["test", "unit"])
    x = (events["date"] - events["date"].min()).dt.days.astype(float)
    events = events[["person_key", "date", "item"]].assign(
        n=1, x=x, y=events["value"], xx=x * x, xy=x * events["value"]
    )
    for rows in pair(events, instances, "observation_start"):
        s = grouped(rows)[["n", "x", "y", "xx", "xy"]].sum()
        trend = 365.25 * (s["n"] * s["xy"] - s["x"] * s["y"]) / (s["n"] * s["xx"] - s["x"] ** 2).replace(0, np.nan)
        put("labs", s["instance_key"], s["item"], level=s["y"] / s["n"], trend=trend, count=s["n"])
    return matrix
