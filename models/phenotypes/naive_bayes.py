"""The naive Bayes models of the phenotype analysis: their search, scores, features and coefficients."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref

MODEL_ORDER = "INTEGER The most items that one of the model's features may have."
FEATURE_KEY = "INTEGER The feature's place in the order of assignment, from 0. Not stable."
FEATURE = "VARCHAR A set of items, sorted and joined by spaces."
TARGET_KEY = "INTEGER The target's number in phenotypes.targets."
LEAST_EVIDENCE_PERSONS = 5

declare(
    "phenotypes.trials",
    "Every trial of the search, scored by cross-validation.",
    model_order=MODEL_ORDER,
    trial="INTEGER The trial's number within its order, from 1.",
    alpha="DOUBLE The smoothing of naive Bayes.",
    min_idp="DOUBLE The least minIDP, in bits, of a candidate with several items; 0 for order 1.",
    candidates="INTEGER Itemsets offered to the assignment.",
    features="INTEGER Candidates that enough persons took.",
    f1="DOUBLE The mean F1 of the targets, each weighted by the persons who have it.",
    f1_new="DOUBLE The same among persons who lacked the target's category before the target period.",
    f1_train="DOUBLE For the best trial of an order, f1 of the model fitted to everybody, among the same persons.",
    f1_new_train="DOUBLE The same for f1_new. Far above the held-out score, it shows overfitting.",
    best="BOOLEAN Whether this is the best trial of its order.",
    selected="BOOLEAN Whether the network is built from this model.",
)

declare(
    "work.phenotype_confusion",
    "The held-out predictions of each order's best model, counted per target.",
    model_order=MODEL_ORDER,
    target_key=TARGET_KEY,
    persons="BIGINT Persons who have the target by the end of the target period.",
    predicted="BIGINT Persons predicted to have it.",
    true_positives="BIGINT Persons rightly predicted to have it.",
    new_persons="BIGINT Persons who have the target and lacked its category before the target period.",
    new_predicted="BIGINT Persons who lacked its category before the target period and were predicted to have it.",
    new_true_positives="BIGINT Those of them who got it.",
)

declare(
    "work.phenotype_model_features",
    "The features of each order's best model.",
    model_order=MODEL_ORDER,
    feature_key=FEATURE_KEY,
    feature=FEATURE,
    size="INTEGER Number of items.",
    support="INTEGER Persons who have all of its items in the feature period.",
    min_idp="DOUBLE The set's minIDP in bits; 0 for a single item.",
    persons="INTEGER Persons to whom the feature is assigned.",
)

declare(
    "work.phenotype_person_features",
    "The features that the selected model assigns to each person.",
    person_key="INTEGER The person's number in store.persons.",
    feature_key=FEATURE_KEY,
)

declare(
    "work.phenotype_counts",
    "Persons with a feature of the selected model and a target, where there are any.",
    feature_key=FEATURE_KEY,
    target_key=TARGET_KEY,
    persons="INTEGER Persons to whom the feature is assigned and who have the target.",
)

declare(
    "work.phenotype_foretold",
    "The new diagnoses that follow each feature, on integer keys.",
    feature_key=FEATURE_KEY,
    category_key="INTEGER The category's number in work.phenotype_category_keys.",
    at_risk="BIGINT Persons to whom the feature is assigned, and who never had the category before the target period.",
    persons="BIGINT Those of them who get it in the target period.",
    expected="DOUBLE As many would get it among persons of the same sex, age and number of earlier diagnoses.",
    lower="DOUBLE Lower 95% limit of the ratio.",
    upper="DOUBLE Upper 95% limit of the ratio.",
)

SCORES = {
    "precision": "Share of the predicted who have the target; 0 if nobody is predicted.",
    "recall": "Share of those with the target who are predicted.",
    "f1": "Harmonic mean of precision and recall.",
    "f1_new": "F1 among the persons who lacked the target's category before the target period.",
    "f1_carry_forward": "F1 of predicting that each person keeps the items of the feature period and gets no more.",
}
MEANS = {name: f"{text} Mean of the targets, weighted by their persons." for name, text in SCORES.items()}


def _means(scores: ir.Table) -> dict[str, ir.Value]:
    weights = {name: scores.new_persons if name == "f1_new" else scores.persons for name in SCORES}
    means = {name: (scores[name] * weight).sum() / weight.sum().nullif(0) for name, weight in weights.items()}
    # Rounded, so that the order of a sum cannot show.
    return {name: mean.round(12).cast("float64") for name, mean in means.items()}


@model("phenotypes.target_scores", columns=SCORES)
def target_scores() -> ir.Table:
    """How well each order's best model predicts each target, on held-out persons."""
    counts, categories = ref("work.phenotype_confusion"), ref("codes.categories")
    targets = ref("phenotypes.targets")
    joined = counts.join(targets, "target_key").left_join(categories, targets.category == categories.category)
    return joined.select(
        "model_order",
        "target",
        targets.category,
        "title",
        "chapter",
        "chapter_title",
        *(counts[name] for name in counts.columns[2:]),
        targets.feature_persons,
        precision=(counts.true_positives / counts.predicted.nullif(0)).fill_null(0),
        recall=counts.true_positives / counts.persons,
        f1=2 * counts.true_positives / (counts.persons + counts.predicted),
        f1_new=2 * counts.new_true_positives / (counts.new_persons + counts.new_predicted).nullif(0),
        f1_carry_forward=2 * targets.feature_persons / (counts.persons + targets.feature_persons),
    )


@model("phenotypes.chapter_scores", columns=MEANS | {"targets": "Number of targets."})
def chapter_scores() -> ir.Table:
    """How well each order's best model predicts the targets of each ICD chapter."""
    scores = ref("phenotypes.target_scores")
    return scores.group_by("model_order", "chapter", "chapter_title").aggregate(
        targets=scores.count(), **_means(scores)
    )


@model(
    "phenotypes.scores",
    columns=MEANS
    | {"targets": "Number of targets.", "f1": "The mean F1 of the targets, each weighted by the persons who have it."},
)
def order_scores() -> ir.Table:
    """The best model of each order, scored by cross-validation. One is selected."""
    trials, scores = ref("phenotypes.trials"), ref("phenotypes.target_scores")
    means = {name: mean for name, mean in _means(scores).items() if name not in trials.columns}
    totals = scores.group_by("model_order").aggregate(targets=scores.count(), **means)
    best = trials.filter(trials.best).join(totals, "model_order")
    return best.select(
        "model_order", "alpha", "min_idp", "features", "targets", *SCORES, "selected", "f1_train", "f1_new_train"
    )


@model("phenotypes.features")
def features() -> ir.Table:
    """The features of the selected model."""
    trials = ref("phenotypes.trials")
    return (
        ref("work.phenotype_model_features")
        .semi_join(trials.filter(trials.selected), "model_order")
        .drop("model_order")
    )


@model("phenotypes.feature_items", stored=True)
def feature_items() -> ir.Table:
    """The items and categories of each feature of the selected model."""
    found = ref("phenotypes.features")
    parts = found.select("feature_key", "feature", item=found.feature.split(" ").unnest())
    return parts.join(ref("phenotypes.items"), "item").select("feature_key", "feature", "item", "category")


@model("phenotypes.person_features")
def person_features() -> ir.Table:
    """The features that the selected model assigns to each person. No two of a person's features share an item."""
    assigned = ref("work.phenotype_person_features").join(ref("phenotypes.cohort"), "person_key")
    return assigned.join(ref("phenotypes.features"), "feature_key").select("person_id", "feature")


@model(
    "work.phenotype_target_totals",
    stored=True,
    columns={
        "target_persons": "Persons of the cohort who have the target.",
        "other_persons": "Persons of the cohort who lack the target.",
        "offset_decibans": "The part of naive Bayes' coefficients that all features share for this target.",
        "prior_decibans": "10 log10 of the odds of the target in the cohort.",
    },
)
def target_totals() -> ir.Table:
    """What the coefficients of one target have in common."""
    targets, trials, counts = ref("phenotypes.targets"), ref("phenotypes.trials"), ref("work.phenotype_counts")
    assigned, cohort = ref("work.phenotype_person_features"), ref("phenotypes.cohort")
    totals = counts.group_by("target_key").aggregate(among_cases=counts.persons.sum())
    joined = (
        targets.cross_join(trials.filter(trials.selected).select("alpha", "features"))
        .cross_join(assigned.aggregate(among_all=assigned.count()))
        .cross_join(cohort.aggregate(members=cohort.count()))
        .left_join(totals, "target_key")
    )
    among_cases, smoothing = joined.among_cases.fill_null(0), joined.alpha * joined.features
    return joined.select(
        "target_key",
        "target",
        "alpha",
        target_persons=joined.persons,
        other_persons=joined.members - joined.persons,
        offset_decibans=10 * ((joined.among_all - among_cases + smoothing) / (among_cases + smoothing)).log10(),
        prior_decibans=10 * (joined.persons / (joined.members - joined.persons)).log10(),
    )


@model(
    "phenotypes.coefficients",
    columns={
        "persons": "Persons to whom the feature is assigned and who have the target, new or not.",
        "feature_persons": "Persons to whom the feature is assigned.",
        "decibans": "The coefficient of multinomial naive Bayes. A target is predicted when those of a person's "
        "features and prior_decibans sum to more than 0.",
        "evidence_decibans": "10 log10 of P(feature | target) / P(feature | no target), lightly smoothed.",
        "evidence": "Jeffreys' label for evidence_decibans: substantial above 5, strong above 10, very strong above "
        f"15, decisive above 20, else none; too few persons where it rests on under {LEAST_EVIDENCE_PERSONS}.",
    },
)
def coefficients() -> ir.Table:
    """The selected model, fitted to the whole cohort: one row per feature and target."""
    found, totals, counts = (
        ref("phenotypes.features"),
        ref("work.phenotype_target_totals"),
        ref("work.phenotype_counts"),
    )
    pairs = (
        found.cross_join(totals)
        .left_join(counts, [found.feature_key == counts.feature_key, totals.target_key == counts.target_key])
        .select(
            found.feature,
            totals.target,
            counts.persons.fill_null(0).name("persons"),
            found.persons.name("feature_persons"),
            *(totals[name] for name in totals.columns[2:]),
        )
    )
    others = pairs.feature_persons - pairs.persons
    share = pairs.target_persons / (pairs.target_persons + pairs.other_persons)
    ratio = (pairs.persons + share) / (others + 1 - share)
    scored = pairs.mutate(
        decibans=10 * ((pairs.persons + pairs.alpha) / (others + pairs.alpha)).log10() + pairs.offset_decibans,
        evidence_decibans=10 * ratio.log10() - pairs.prior_decibans,
    )
    label = ibis.cases(
        (scored.evidence_decibans <= 5, "none"),
        (scored.persons < LEAST_EVIDENCE_PERSONS, "too few persons"),
        (scored.evidence_decibans <= 10, "substantial"),
        (scored.evidence_decibans <= 15, "strong"),
        (scored.evidence_decibans <= 20, "very strong"),
        else_="decisive",
    )
    return scored.mutate(evidence=label).select(
        "feature",
        "target",
        "decibans",
        "prior_decibans",
        "evidence_decibans",
        "evidence",
        "persons",
        "feature_persons",
        "target_persons",
        "other_persons",
    )


@model("phenotypes.predictions", columns={"share": "Persons over at_risk.", "ratio": "Persons over expected."})
def predictions() -> ir.Table:
    """What each feature predicts: the categories that at least 5 of its persons get for the first time."""
    features = ref("phenotypes.features").select("feature_key", "feature")
    found = ref("work.phenotype_foretold").join(features, "feature_key")
    found = found.join(ref("work.phenotype_category_keys"), "category_key").left_join(
        ref("codes.categories"), "category"
    )
    found = found.mutate(share=found.persons / found.at_risk, ratio=found.persons / found.expected)
    return found.select(
        "feature", "category", "title", "at_risk", "persons", "share", "expected", "ratio", "lower", "upper"
    )
