"""What the models' persons were like: the table of characteristics, and the ranges that training saw."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.risk.features import MEASURES

declare(
    "risk.feature_ranges",
    "What the models saw of each feature. `comorbase predict` and `validate` hold new data against it.",
    feature="VARCHAR The feature, as in risk.feature_list.",
    present="DOUBLE Share of the instances that have a record behind the feature.",
    lowest="DOUBLE The least value. This and the next four are for age, sex, levels of labs and columns of numbers.",
    highest="DOUBLE The greatest value.",
    usual_from="DOUBLE A rounded value that at least 1% of the persons, and min_persons of them, reach or lie below.",
    usual_to="DOUBLE The same from above.",
    unusual="DOUBLE Share of the instances with a value that lie outside those two, rounded up to a hundredth.",
)


@model("work.risk_first_instances", stored=True)
def first_instances() -> ir.Table:
    """Each person's first instance."""
    rows = ref("work.risk_instances").join(ref("work.risk_splits"), "instance_key")
    return rows.group_by("person_key", "split").aggregate(instance_key=rows.instance_key.min())


@model("work.risk_first_values", columns={"value": "The feature's value."})
def first_values() -> ir.Table:
    """The features of each person's first instance, where they have a row. Trends are left out."""
    parts = []
    for family, measures in MEASURES.items():
        rows = ref(f"work.risk_{family}_values").join(ref("work.risk_first_instances"), "instance_key")
        rows = rows.join(ref(f"work.risk_{family}_list"), "item")
        value = rows.measure.cases(*((name, rows[name].cast("float64")) for name in measures if name != "trend"))
        parts.append(rows.select("split", "feature", value=value))
    return ibis.union(*parts)


@model(
    "risk.characteristics",
    stored=True,
    columns={
        "persons": "Persons in the split.",
        "is_flag": "Whether the feature is yes or no.",
        "holders": "Those with a yes, with a count above 0, or with a measured value.",
        "share": "holders over persons.",
        "mean": "Mean of a count among all, or of a measure among those who have it; null for a flag.",
        "sd": "Its standard deviation.",
    },
)
def characteristics() -> ir.Table:
    """The persons of each split, each at their first instance: the paper's table of characteristics."""
    listed = ref("risk.feature_list").filter(_.measure != "trend")
    is_flag = _.measure.isin(["female", "present"]) | ((_.family == "columns") & _.absent.notnull())
    sizes = ref("work.risk_first_instances").group_by("split").aggregate(persons=_.count())
    sums = (
        ref("work.risk_first_values")
        .group_by("split", "feature")
        .aggregate(
            n=_.value.count(),
            positive=_.count(where=_.value > 0),
            total=_.value.sum(),
            squares=(_.value * _.value).sum(),
        )
    )
    rows = listed.mutate(is_flag=is_flag).cross_join(sizes).left_join(sums, ["split", "feature"])
    measured = rows.absent.isnull()
    rows = rows.select(
        *["split", "family", "feature", "is_flag", "persons"],
        holders=(measured & ~rows.is_flag).ifelse(rows.n, rows.positive).fill_null(0),
        n=rows.is_flag.ifelse(ibis.null(), measured.ifelse(rows.n, rows.persons)).nullif(0),
        total=rows.total.fill_null(0),
        squares=rows.squares.fill_null(0),
    ).alias("sums")
    variance = (rows.squares - rows.total * rows.total / rows.n) / (rows.n - 1).nullif(0)
    return rows.select(
        *["split", "family", "feature", "is_flag", "persons", "holders"],
        share=rows.holders / rows.persons,
        mean=(rows.total / rows.n).cast("float32"),
        sd=variance.abs().sqrt().cast("float32"),
    )
