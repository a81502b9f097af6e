"""The page on data with no dates: what applies is shown, and what does not gives the real reason."""

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest
from subgroup_samples import CODES, ids, planted, records

import comorbase
from comorbase.assets import DASHBOARDS
from support import write_study


def test_undated_data_show_deaths_by_cluster_and_blame_the_missing_dates(tmp_path, monkeypatch):
    matrix, truth, _ = planted(600, classes=3)
    died = (truth == 0) & (np.arange(600) % 2 == 0)
    study = write_study(
        tmp_path,
        '[subgroups]\nindex_codes = ["J45"]\nmethods = ["lca"]\n[source]\npath = "data"\ncalendar = "none"',
        stays=pd.DataFrame({"person_id": ids(600), "stay_id": ids(600), "died": died.astype(int)}),
        diagnoses=records(matrix, CODES, "J45").rename(columns={"person_id": "stay_id"}),
    )
    comorbase.refresh(study, quiet=True)
    monkeypatch.setattr("sys.argv", ["app.py", str(study)])
    app = AppTest.from_file(str(DASHBOARDS / "app.py"), default_timeout=60).run().switch_page("subgroups.py").run()

    def opened(tab):
        app.session_state["tab"] = tab
        assert not app.run().exception
        return "".join(element.proto.body for element in app.main.get("html"))

    labs = opened("Labs")
    assert "The data have no dates" in labs and "lab_" not in labs
    survival = opened("Survival")
    assert "The data have no dates" in survival and "Deaths by cluster" in survival
    with comorbase.connect(study, functions=False) as con:
        deaths = con.execute("SELECT hospital_deaths, hospital_mortality FROM subgroups.mortality").fetchall()
    assert sum(count for count, _ in deaths) == died.sum() and all(f">{share:.1%}<" in survival for _, share in deaths)
