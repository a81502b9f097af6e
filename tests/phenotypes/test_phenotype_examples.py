"""The analysis on the synthetic demo, whose truth is known, and on a public data set."""

from pathlib import Path

from phenotype_data import rows

import comorbase
from support import build

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_obesity_falls_in_the_planted_clusters_of_the_demo(demo):
    with comorbase.connect(demo / "study.toml") as con:
        found = con.execute(
            """
            SELECT cluster, class, count(DISTINCT person_id) AS persons
            FROM phenotypes.person_features JOIN phenotypes.clusters USING (feature)
            JOIN read_parquet(?) USING (person_id)
            WHERE index_code = 'E66' AND feature LIKE '%E66%' AND feature LIKE '% %' GROUP BY ALL
            """,
            [str(demo / "truth/classes.parquet")],
        ).df()
    table = found.pivot_table("persons", "cluster", "class", fill_value=0)
    assert table.idxmax(axis=1).nunique() >= 2
    assert table.max(axis=1).sum() / table.to_numpy().sum() > 0.85


def test_the_uci_example_gives_a_network_in_which_heart_disease_clusters(tmp_path, shared):
    text = (EXAMPLES / "uci_diabetes130/study.toml").read_text(encoding="utf-8")
    text = text.replace('path = "data"', f"path = '{shared / 'uci_diabetes130'}'")
    con = build(
        tmp_path,
        text.replace("[phenotypes]", "[phenotypes]\nindex_codes = ['278']\ntrials = 5\nstability_resamples = 1"),
    )
    assert rows(con, "SELECT count(*) FROM phenotypes.cohort") == [(16_773,)]
    cluster = dict(rows(con, "SELECT category, cluster FROM phenotypes.code_clusters WHERE rank = 1"))
    assert cluster["411"] == cluster["414"] != cluster["682"] == cluster["707"]
    assert rows(con, "FROM phenotypes.groups WHERE label LIKE '%305%' OR label LIKE '%278%'") == []
