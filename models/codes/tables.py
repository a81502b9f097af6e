"""What the data's diagnosis codes mean, which lists hold them, and where the crosswalk takes them."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref

CODE_KEY = "INTEGER The code's number in store.codes."

declare(
    "codes.categories",
    "One row per category that the analyses use; per system and category where systems mix with no crosswalk.",
    system="VARCHAR Code system: icd9 or icd10. For groups that cover both, icd10.",
    category="VARCHAR The first three characters of a code, four for an ICD-9 E code; or a group of the grouping.",
    title="VARCHAR What the category means; null where the classification lacks it.",
    block="VARCHAR The range of categories that it belongs to, such as I30-I52; its chapter where there is no block.",
    block_title="VARCHAR What the block holds.",
    chapter="VARCHAR The range of its chapter, such as I00-I99.",
    chapter_title="VARCHAR What the chapter holds.",
    o_to_z="BOOLEAN Whether it lies in ICD-10's chapters O to Z, or in their ICD-9 counterparts.",
)

declare(
    "codes.dagger_pairs",
    "Model-labelled pairs of ICD-10 categories that code one disease, such as G30 with F00. Empty for other systems.",
    dagger="VARCHAR Category of the cause.",
    asterisk="VARCHAR Category of the manifestation.",
)

declare(
    "work.codes_members",
    "The data's diagnosis codes in each list under [codes].",
    list="VARCHAR Name of the code list.",
    code_key=CODE_KEY,
)

declare(
    "work.codes_translations",
    "What the crosswalk says about each ICD-9 code in the data.",
    code_key=CODE_KEY,
    status="""VARCHAR unique; ambiguous (its alternatives lie in several categories); combination (it needs further
        categories beside the chosen one); or unmapped.""",
    candidates="VARCHAR Every ICD-10 category that the crosswalk gives for the code, separated by spaces.",
)


def _with_use(table: ir.Table) -> ir.Table:
    """The table's codes with their titles and the number of diagnoses that have each."""
    diagnoses = ref("store.diagnoses").group_by("code_key").aggregate(diagnoses=_.count())
    return table.join(ref("store.codes"), "code_key").join(diagnoses, "code_key")


DIAGNOSES = {"diagnoses": "Number of recorded diagnoses with this code."}


@model("codes.lists", columns=DIAGNOSES)
def lists() -> ir.Table:
    """The diagnosis codes in the data that each list under [codes] holds."""
    return _with_use(ref("work.codes_members")).select("list", "system", "code", "title", "diagnoses")


@model("codes.crosswalk", columns=DIAGNOSES | {"icd10_category": "The category chosen; null if unmapped."})
def crosswalk() -> ir.Table:
    """Each ICD-9 code in the data with the ICD-10 category that the analyses use for it. Empty with no crosswalk."""
    return _with_use(ref("work.codes_translations")).select(
        "code", "title", _.analysis_category.name("icd10_category"), "status", "candidates", "diagnoses"
    )
