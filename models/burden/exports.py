"""Most cells of a rare disease have too few cases to leave, and there are millions. They are not even read."""

from ibis import _

from comorbase.modeling.definitions import Builder, ref
from comorbase.models.shared.exports import MIN_COUNT, to_protect


def _enough(view: str) -> Builder:
    return lambda: ref(view).filter(_.cases >= MIN_COUNT)


for _view in ("burden.incidence", "burden.prevalence", "burden.by_age", "burden.standardised"):
    to_protect(_view, "The rows with enough cases.", _enough(_view))

to_protect(
    "burden.diseases",
    "The diseases, with the cases behind their names.",
    lambda: ref("burden.diseases").join(
        ref("burden.by_age").filter(_.sex == "all", _.age_band == "all").select("disease", "cases"), "disease"
    ),
)
