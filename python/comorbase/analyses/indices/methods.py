"""The report's code lists of the study's own indices, and of those that a cohort takes as published."""

from collections import defaultdict
from types import SimpleNamespace

from comorbase.codes.indices import BUILTIN
from comorbase.report.code_lists import Uses, of_index, range_text
from comorbase.report.page import Material

METHODS: dict[str, object] = {}


def code_lists(cohorts: SimpleNamespace, data: Material) -> Uses:
    scored = data("indices.settings")
    for cohort, index in zip(scored["cohort"], scored["index_name"], strict=True):
        if vars(cohorts).get(cohort, {}).get("indices", {}).get("published"):
            yield from of_index(index, published=True)
    own: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    ranges = data("indices.code_ranges", index_name=list(set(scored["index_name"]) - set(BUILTIN)), is_published=True)
    for row in ranges.sort_values(["index_name", "condition", "is_exception"], kind="stable").to_dict("records"):
        entry = range_text(row["low"], row["high"], row["is_exception"])
        own[f"{row['index_name']}.{row['condition']}"][row["system"]].append(entry)
    yield from own.items()
