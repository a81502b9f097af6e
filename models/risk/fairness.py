"""What follows from acting at a threshold of risk: confusion matrices, net benefit, and fairness between groups."""

import ibis
import ibis.expr.types as ir

from comorbase.analyses.risk.settings import EVERYONE, Risk
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.risk import results
from comorbase.udf.metrics import fairness_fractions, net_benefit

OUTCOME, MODEL = results.OUTCOME, results.MODEL
ATTRIBUTE = "VARCHAR What the groups are formed by: sex, age, region or a column of persons."
GROUP = "VARCHAR The group: a value of the attribute."
STEP = "INTEGER The threshold's place among the outcome's thresholds, from 1 for the lowest."
CELLS = ["true_positives", "false_positives", "false_negatives", "true_negatives"]
GROUPS = ["outcome", "model", "attribute", "group_name"]

declare_settings("settings.risk_fairness", "One row with the limit of the fairness ratios.", Risk, "epsilon")

declare(
    "risk.thresholds",
    "The thresholds of risk at which each outcome's confusion matrices are counted.",
    outcome=OUTCOME,
    step=STEP,
    threshold="DOUBLE Instances with at least this risk count as positive.",
    stated="BOOLEAN Whether this is the study's threshold. By default that is the event rate in training.",
)

declare(
    "work.risk_groups",
    "The groups that each test instance is in. The attribute with an empty name holds everyone.",
    instance_key="INTEGER The instance's number in work.risk_instances.",
    attribute=ATTRIBUTE,
    group_name=GROUP,
    reference="BOOLEAN Whether the other groups are compared with this one: men for sex, else the largest group.",
)

declare(
    "work.risk_limits",
    "Limits from resampling persons: of each group's fairness ratios, and of everyone's net benefit.",
    outcome=OUTCOME,
    model=MODEL,
    attribute=ATTRIBUTE,
    group_name=GROUP,
    step=STEP,
    metric="VARCHAR A fairness metric, or net_benefit.",
    lower="DOUBLE Lower 95% limit, from resampling persons.",
    upper="DOUBLE Upper 95% limit, from resampling persons.",
)


@model("work.risk_test_steps", columns={"reached": "How many of the outcome's thresholds the risk reaches."})
def test_steps() -> ir.Table:
    """Each test prediction, once for each attribute, placed among the thresholds."""
    tests, thresholds = ref("work.risk_tests"), ref("risk.thresholds")
    ladders = thresholds.group_by("outcome").aggregate(ladder=thresholds.threshold.collect())
    tests = tests.join(ladders, "outcome")
    tests = tests.mutate(reached=tests.ladder.filter(lambda threshold: threshold <= tests.risk).length().cast("int32"))
    return tests.join(ref("work.risk_groups"), "instance_key").select(
        *GROUPS, "reference", "person_key", "label", "weight", "reached"
    )


@model(
    "work.risk_tallies",
    columns={
        "highest": "How many thresholds the instance's risk reaches, or the person's highest risk.",
        "lowest": "How many thresholds the instance's risk reaches, or the person's lowest risk.",
        "n": "The weight of the instances, or the number of persons with an instance that is not censored.",
        "of_persons": "Whether persons are counted.",
    },
)
def tallies() -> ir.Table:
    """The test instances and the test persons, counted by their places among the thresholds."""
    rows = ref("work.risk_test_steps")
    keys = [*GROUPS, "reference", "label"]
    # A person has a positive instance if their highest risk is one, and a negative one if their lowest is.
    known = rows.weight > 0
    people = rows.group_by(*keys, "person_key").aggregate(
        highest=rows.reached.max(where=known), lowest=rows.reached.min(where=known)
    )
    spans = people.group_by(*keys, "highest", "lowest").aggregate(n=people.count().cast("float64"))
    counts = rows.group_by(*keys, highest=rows.reached, lowest=rows.reached).aggregate(n=rows.weight.sum())
    return ibis.union(counts.mutate(of_persons=False), spans.mutate(of_persons=True))


@model(
    "work.risk_confusion",
    stored=True,
    columns={
        "true_positive_persons": "Test persons behind true_positives.",
        "false_positive_persons": "Test persons behind false_positives.",
        "false_negative_persons": "Test persons behind false_negatives.",
        "true_negative_persons": "Test persons behind true_negatives.",
        "true_positives": "Test instances with the outcome and a risk of at least the threshold.",
        "false_positives": "Test instances without the outcome and with a risk of at least the threshold.",
        "false_negatives": "Test instances with the outcome and a risk below the threshold.",
        "true_negatives": "Test instances without the outcome and with a risk below the threshold.",
    },
)
def confusion_counts() -> ir.Table:
    """The confusion matrix of each group at each threshold, in instances weighted for censoring, and in persons."""
    both = ref("work.risk_tallies").join(ref("risk.thresholds"), "outcome")
    event, above, below = both.label == 1, both.highest >= both.step, both.lowest < both.step
    cells = dict(zip(CELLS, [event & above, ~event & above, event & below, ~event & below], strict=True))
    return both.group_by(*GROUPS, "reference", "step", "threshold", "stated").aggregate(
        **{name: (cell & ~both.of_persons).ifelse(both.n, 0).sum() for name, cell in cells.items()},
        **{
            f"{name[:-1]}_persons": (cell & both.of_persons).ifelse(both.n, 0).sum().cast("int64")
            for name, cell in cells.items()
        },
    )


@model("risk.confusion")
def confusion() -> ir.Table:
    """The confusion matrix of each group of test instances at each threshold. Instances are weighted for censoring."""
    cells = ref("work.risk_confusion")
    return cells.filter(cells.attribute != EVERYONE)


@model(
    "risk.decision_curve",
    columns={
        "net_benefit": "True positives, less false positives weighted by the threshold's odds, per instance.",
        "treat_all": "The net benefit of acting on everyone. Acting on nobody gives 0.",
    },
)
def decision_curve() -> ir.Table:
    """The net benefit of acting on the test instances whose risk reaches each threshold."""
    cells = ref("work.risk_confusion")
    cells = cells.filter(cells.attribute == EVERYONE)
    limits = ref("work.risk_limits")
    rows = cells.left_join(limits.filter(limits.metric == "net_benefit"), [*GROUPS, "step"])
    hits, alarms, misses, passes = (rows[name] for name in CELLS)
    total = hits + alarms + misses + passes
    return rows.select(
        *["outcome", "model", "step", "threshold", "stated", *CELLS],
        *[f"{name[:-1]}_persons" for name in CELLS],
        net_benefit=net_benefit(hits, alarms, total, rows.threshold),
        lower=rows.lower,
        upper=rows.upper,
        treat_all=net_benefit(hits + misses, alarms + passes, total, rows.threshold),
    )


@model(
    "work.risk_rates",
    columns={
        "metric": "true_positive_rate, false_positive_rate, positive_predictive_value, statistical_parity or accuracy.",
        "numerator": "The group's test instances that the metric counts.",
        "denominator": "The group's test instances that the metric divides by.",
        "value": "The metric in the group; null if there is nothing to divide by.",
    },
)
def rates() -> ir.Table:
    """The five metrics of each group at each threshold."""
    cells = ref("risk.confusion")
    fractions = fairness_fractions(*(cells[name] for name in CELLS))
    tops, bottoms = zip(*fractions.values(), strict=True)
    rows = cells.select(
        *[*GROUPS, "reference", "step", "threshold", "stated"],
        metric=ibis.array(fractions).unnest(),
        numerator=ibis.array(tops).unnest(),
        denominator=ibis.array(bottoms).unnest(),
    )
    return rows.mutate(value=rows.numerator / rows.denominator.nullif(0))


@model(
    "work.risk_ratios",
    columns={
        "reference_group": "The group that this one is compared with: men for sex, else the largest group.",
        "reference_numerator": "The reference group's test instances that the metric counts.",
        "reference_denominator": "The reference group's test instances that the metric divides by.",
        "reference_value": "The metric in the reference group.",
        "ratio": "The group's metric over the reference group's; null if that is 0.",
        "ranks": "Whether the model is clearly better than chance.",
    },
)
def ratios() -> ir.Table:
    """Each group's metrics over the reference group's, with their limits, at every threshold."""
    rates, keys = ref("work.risk_rates"), ["outcome", "model", "attribute", "step", "metric"]
    references = rates.filter(rates.reference).select(
        *keys,
        reference_group=rates.group_name,
        **{f"reference_{name}": rates[name] for name in ["numerator", "denominator", "value"]},
    )
    groups = rates.filter(~rates.reference).alias("other_groups")
    shown = [name for name in groups.columns if name != "reference"] + list(references.columns[len(keys) :])
    rows = groups.join(references.alias("reference_groups"), keys)
    rows = rows.left_join(ref("work.risk_limits"), [*keys, "group_name"]).cross_join(ref("settings.risk_fairness"))
    rows = rows.join(ref("risk.metrics").select("outcome", "model", "auc_lower"), ["outcome", "model"])
    ratio = rows.value / rows.reference_value.nullif(0)
    # The limits are smoothed, and could otherwise leave out a ratio that rests on an empty cell.
    return rows.select(
        *shown,
        ratio=ratio,
        lower=ratio.notnull().ifelse(ibis.least(rows.lower, ratio), ibis.null()),
        upper=ratio.notnull().ifelse(ibis.greatest(rows.upper, ratio), ibis.null()),
        epsilon=rows.epsilon,
        ranks=(rows.auc_lower > 0.5).fill_null(False),
    )


@model(
    "risk.fairness_by_threshold",
    stored=True,
    columns={
        "verdict": "flagged if the ratio's limits lie wholly outside epsilon to 1 / epsilon, within if they lie wholly "
        "inside, and otherwise inconclusive. A model that is not clearly better than chance is never flagged.",
        "reason": "Why the verdict is inconclusive; null if it is not.",
        "flagged": "Whether the verdict is flagged.",
    },
)
def fairness_by_threshold() -> ir.Table:
    """Each group's metrics against the reference group's, on the test instances, at every threshold."""
    rows = ref("work.risk_ratios")
    outside = ((rows.upper < rows.epsilon) | (rows.lower > 1 / rows.epsilon)).fill_null(False)
    inside = (rows.lower > rows.epsilon) & (rows.upper < 1 / rows.epsilon)
    reason = ibis.cases(
        (rows.ratio.isnull(), "the ratio is undefined"),
        (outside & ~rows.ranks, "the model is not clearly better than chance"),
        (~outside & ~inside, "the limits cross a bound"),
    )
    flagged = outside & rows.ranks
    verdict = ibis.cases((flagged, "flagged"), (inside, "within"), else_="inconclusive")
    return rows.mutate(verdict=verdict, flagged=flagged, reason=reason).drop("ranks")


@model("risk.fairness")
def fairness() -> ir.Table:
    """Each group's metrics against the reference group's, on the test instances, at the study's threshold."""
    rows = ref("risk.fairness_by_threshold")
    return rows.filter(rows.stated).drop("step", "stated")


@model("work.risk_group_rates", columns=results.SIZE_COLUMNS)
def group_rates() -> ir.Table:
    """The event rate in each group of test instances, and the effective size behind it."""
    groups = ref("work.risk_groups")
    rows = ref("work.risk_tests").join(groups.filter(groups.attribute != EVERYONE), "instance_key")
    return results.event_rates(rows, [*GROUPS, "reference"])


@model("risk.group_calibration", stored=True, columns=results.RATE_COLUMNS)
def group_calibration() -> ir.Table:
    """Each group's base rate beside its mean risk. Unequal base rates break parity even for a perfect model."""
    return results.observed_and_predicted(ref("work.risk_group_rates"))
