"""Start Spark as the study's [spark] section asks."""

import logging
import os
from pathlib import Path
from typing import Any

from comorbase.errors import UserError
from comorbase.study import Study

EVERYWHERE = {
    "spark.app.name": "comorbase",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    "spark.sql.variable.substitute": "false",  # ${...} in a user's text is text
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_NTZ",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
}
LOOPBACK = "127.0.0.1"


def start(study: Study, private: Path) -> Any:
    try:
        import pyspark
        from pyspark.sql import SparkSession
    except ImportError:
        raise UserError(
            f'{study.path.name}: engine = "spark" needs pyspark. Install comorbase with its extra: comorbase[spark].'
        ) from None
    logging.getLogger("SQLQueryContextLogger").disabled = True  # it prints each error, also those that we expect
    config = EVERYWHERE | {"spark.master": study.spark.master}
    if study.spark.master.startswith("local"):
        config |= {
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.memory": "2g",
            "spark.local.dir": str(private / "spark"),
            "spark.sql.warehouse.dir": str(private / "spark-warehouse"),
            "spark.sql.shuffle.partitions": str(2 * (study.threads or os.cpu_count() or 1)),
        }
        home = Path(pyspark.__file__).parent
        defaults = {"LOCAL_IP": LOOPBACK, "LOCAL_HOSTNAME": "localhost", "HOME": str(home), "SCALA_VERSION": "2.13"}
        for name, value in defaults.items():
            os.environ.setdefault(f"SPARK_{name}", value)
    try:
        return SparkSession.builder.config(map=config | study.spark.config).getOrCreate()
    except pyspark.errors.PySparkRuntimeError as error:
        raise UserError(
            f"Spark did not start. It needs Java 17 or 21, on the PATH or at JAVA_HOME. ({error})"
        ) from None
