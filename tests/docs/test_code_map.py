"""The code map's example analysis works as it is written there, in a copy of the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from support import write_study

ROOT = Path(__file__).parents[2]
USE = """
import sys
from streamlit.testing.v1 import AppTest
from comorbase import refresh
from comorbase.assets import DASHBOARDS
from comorbase.report.export import export

refresh(sys.argv[1])
export(sys.argv[1] + "/out", sys.argv[1])
app = AppTest.from_file(str(DASHBOARDS / "app.py"), default_timeout=60).run().switch_page("frequent.py").run()
print(*(element.proto.body for element in app.get("html")))
"""


def test_an_analysis_is_one_package_its_models_its_page_and_one_line(tmp_path):
    copy = tmp_path / "checkout"
    for folder in ("python", "models", "sql", "dashboards"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("*.duckdb", "*.json", "tmp*"))
    page = (ROOT / "docs" / "code-map.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"^```python\n# (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text(code, encoding="utf-8")
    listed = copy / "python" / "comorbase" / "analyses" / "__init__.py"
    listed.write_text(listed.read_text("utf-8").replace('    "risk",\n', '    "risk",\n    "frequent",\n'), "utf-8")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(copy / "python")}
        done = subprocess.run([sys.executable, *arguments], cwd=copy, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    study = write_study(
        tmp_path / "study",
        "[frequent]\nmin_stays = 2\n",
        persons=[{"person_id": n, "sex": "F"} for n in range(40)],
        diagnoses=[{"person_id": n % 40, "code": "I10", "date": f"{2010 + n // 40}-01-01"} for n in range(57)],
    ).parent
    python("-m", "comorbase.modeling.compiler", "models/frequent")
    assert ">17</span></td>" in python("-c", USE, str(study))
    with duckdb.connect(study / "warehouse.duckdb") as con:
        assert con.execute("FROM frequent.counts").fetchall() == [("F", 40, 17)]
        [limits] = con.execute("SELECT lower, upper FROM frequent.limits").fetchall()
    assert limits == pytest.approx((0.2851, 0.5780), abs=1e-4)
    assert "F,40,15" in (study / "out" / "frequent.counts.csv").read_text(encoding="utf-8")
    assert "Frequent patients" in (study / "out" / "report.html").read_text(encoding="utf-8")
