"""The groups that fairness is judged in. Their columns are the study's, so these are no fixed views."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.risk.settings import EVERYONE
from comorbase.modeling.definitions import ref

UNKNOWN = "(unknown)"


def grouped(persons: ir.Table, column: str) -> ir.Table:
    """Each test instance's group by a column of persons. Age is that at the observation's end, in bands."""
    tests = ref("work.risk_instances").semi_join(ref("work.risk_splits").filter(_.split == "test"), "instance_key")
    rows = tests.join(ref("work.risk_demographics_values").select("instance_key", "age"), "instance_key")
    value = ibis.literal(EVERYONE) if column == EVERYONE else persons[column].cast("string")
    rows = rows.join(persons.select("person_key", value=value), "person_key")
    bands = (_.age < 50, "under 50"), (_.age < 65, "50 to 64"), (_.age < 80, "65 to 79"), (_.age >= 80, "80 and over")
    return rows.select(
        "instance_key", group_name=(ibis.cases(*bands) if column == "age" else _.value).fill_null(UNKNOWN)
    )
