"""Persons who opt out after a copy was frozen, or a table was made by hand."""

import pytest
import toy

from comorbase.engine.freeze import freeze
from comorbase.engine.opt_outs import refuse_opted_out
from comorbase.engine.status import read_status
from comorbase.errors import UserError
from comorbase.report.export import export


def test_nothing_leaves_a_copy_that_holds_them_and_status_names_each_holder(folder):
    copy = freeze("paper", folder)
    toy.by_hand(folder, "CREATE TABLE charts AS SELECT person_id AS who, person_key FROM core.persons")
    toy.by_hand(folder, "CREATE TABLE others AS SELECT 'p9' AS person_id")
    [(gone,)] = toy.by_hand(folder, "SELECT min(who, 2) FROM charts")
    (folder / "out.csv").write_text("\n".join(["person_id", *gone]))
    toy.study(folder, toy.COHORTS + '[source]\npath = "data"\nopt_out = "out.csv"\n')
    for study in (folder, folder / "warehouse.duckdb"):
        with pytest.raises(UserError, match=r"holds 2 of the persons in out.csv.*comorbase refresh"):
            export(folder / "tables", study)

    toy.refresh(folder)
    refuse_opted_out(folder)
    refuse_opted_out(freeze("revised", folder))
    for study in (copy, copy / "warehouse.duckdb"):
        with pytest.raises(UserError, match=r"opted out since.*freeze it under a new name"):
            export(folder / "tables", study)
    assert not (folder / "tables").exists()
    status = read_status(folder)
    assert status.opted_out == {"main.charts": 2, "frozen/paper": 2, "main.charts in frozen/revised": 2}
    assert "frozen/paper: 2" in status.text()


def test_a_frozen_copy_leaves_out_a_table_of_entries(folder):
    (folder / "entries.csv").write_text("person_id,index_date\np9,2015-01-01\n")
    toy.refresh(toy.study(folder, '[cohorts.given]\nentry = { table = "entries.csv" }\n'))
    kept = {path.name for path in freeze("paper", folder).iterdir()}
    assert kept == {
        "study.toml",
        "warehouse.duckdb",
        "frozen.json",
    }
