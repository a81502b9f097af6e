"""The [spark] section."""

from pydantic import Field

from comorbase.sections import Section


class Spark(Section):
    """How to reach Spark, when engine = "spark"."""

    master: str = Field("local[*]", description="The cluster, as spark-submit's --master takes it.")
    exchange: str | None = Field(
        None,
        description="A folder that this machine and every executor see under the same path. Tables pass through "
        "it during a refresh. Default: beside the warehouse.",
    )
    config: dict[str, str] = Field({}, description='Spark properties, such as { "spark.executor.memory" = "16g" }.')
