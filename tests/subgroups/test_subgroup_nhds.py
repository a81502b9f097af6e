"""Real discharges with no dates: cardiac dysrhythmias in the National Hospital Discharge Survey."""

from pathlib import Path

import numpy as np
import pandas as pd
from subgroup_samples import QUICK

from comorbase.udf import vae
from comorbase.udf.profiles import distinct
from comorbase.udf.subgroup_model import encode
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
    assert clusters.hospital_mortality.iloc[0] < 0.03 and clusters.hospital_mortality.iloc[-1] > 0.15
    assert "518" in clusters.label.iloc[-1]  # respiratory failure


def test_the_autoencoder_keeps_both_dimensions_on_real_profiles(shared):
    stays = pd.read_csv(shared / "nhds2010" / "nhds2010.csv.gz", dtype=str, nrows=40_000)
    codes = stays.filter(regex=r"dx\d").melt(ignore_index=False).value.dropna().str[:3]
    codes = codes[codes.index.isin(codes.index[codes == "250"]) & (codes < "630") & (codes != "250")]
    held = pd.get_dummies(codes).groupby(level=0).max()
    profiles, rows = distinct(held.loc[:, held.mean() >= 0.01].to_numpy())
    for seed in range(4):
        net = vae.fit(profiles, rows, vae.Schedule(2000), np.random.default_rng(seed))
        assert encode(*vae.encoder(net), profiles).std(axis=0).min() > 0.5
