"""Where models/, sql/ and dashboards/ are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "sql").is_dir() else PACKAGE.parents[1]
MODELS = ASSETS / "models"
SQL = ASSETS / "sql"
DASHBOARDS = ASSETS / "dashboards"
