"""Real discharges with no dates: cardiac dysrhythmias in the National Hospital Discharge Survey."""

from pathlib import Path

import pandas as pd
from subgroup_samples import QUICK

from support import build

EXAMPLE = Path(__file__).parents[2] / "examples" / "nhds2010" / "study.toml"


def test_the_classes_of_dysrhythmia_differ_in_hospital_mortality(shared, tmp_path):
    source = EXAMPLE.read_text(encoding="utf-8").split("\n[source.procedures]")[0]
    source = source.replace('path = "data"', f"path = '{shared / 'nhds2010'}'")
    con = build(tmp_path, f'{source}\n[subgroups]\nindex_codes = ["427"]\nmethods = ["lca"]\n{QUICK}')
    query = """SELECT label, supported, mortality.* FROM subgroups.summary
        JOIN subgroups.mortality USING (index_code, method, cluster) ORDER BY hospital_mortality"""
    clusters = con.execute(query).df()

    stays = pd.read_csv(shared / "nhds2010" / "nhds2010.csv.gz", dtype=str)
    stays = stays[stays.filter(regex=r"dx\d").apply(lambda codes: codes.str[:3] == "427").any(axis=1)]
    assert clusters.persons.sum() == len(stays)
    assert clusters.hospital_deaths.sum() == (stays.dc_status == "dead").sum()
    assert clusters.supported.all()
    assert clusters.hospital_mortality.iloc[0] < 0.02 and clusters.hospital_mortality.iloc[-1] > 0.15
    assert "518" in clusters.label.iloc[-1]  # respiratory failure
