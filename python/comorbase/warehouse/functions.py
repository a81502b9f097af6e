"""The Python methods as SQL table functions.

DuckDB lets Python supply scalar functions only. So each macro gathers its columns into lists, hands them to Python in
one call, and unnests the answer.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import duckdb
from duckdb.func import ARROW, SPECIAL

from comorbase.warehouse.database import Connection

Columns = dict[str, Any]


def _naive_bayes(features: Any, label: Any, alpha: Any) -> Columns:
    import numpy as np
    from scipy import sparse

    from comorbase.udf import mnb

    names = features.flatten().dictionary_encode()
    persons = np.repeat(np.arange(len(features)), features.value_lengths().fill_null(0))
    matrix = sparse.csr_array(
        (np.ones(len(persons), np.int32), (persons, _array(names.indices))), (len(features), len(names.dictionary))
    )
    known = np.flatnonzero(_array(label.is_valid()))
    cases = _array(label.drop_null())
    if cases.all() or not cases.any() or not alpha[0].as_py() > 0:
        raise ValueError("naive_bayes needs rows with a true label, rows with a false one, and alpha above 0")
    model = mnb.fit(matrix[known], sparse.csr_array(cases[:, None].astype(np.int32)), alpha[0].as_py())
    return {"decibans": model.score(matrix)[:, 0]}


def _backbone(a: Any, b: Any, weight: Any) -> Columns:
    from comorbase.udf.backbone import p_values

    return {"p_value": p_values(*map(_array, (a, b, weight)))}


def _assign_subgroups(codes: Any, model: Any) -> Columns:
    from comorbase.udf.subgroup_model import assign

    if model[0].as_py() is None:
        raise ValueError("subgroups.models has no model of that index code and method")
    return {"cluster": assign(model[0].as_py(), codes.to_pylist())}


def _kaplan_meier(days: Any, event: Any, entry: Any, count: Any, stratum: Any) -> Columns:
    from comorbase.udf.survival import kaplan_meier

    delayed = _array(entry) if entry.null_count < len(entry) else None
    return kaplan_meier(_array(days), _array(event), _array(stratum), entry=delayed, count=_array(count))


def _array(column: Any) -> Any:
    if column.null_count:
        raise ValueError("a column that this function reads has nulls: leave those rows out, or fill them in")
    return column.to_numpy(zero_copy_only=False)


class Function(NamedTuple):
    python: Callable[..., Columns]
    takes: str
    gives: str
    macro: str


FUNCTIONS = {
    "naive_bayes": Function(
        _naive_bayes,
        "features VARCHAR[][], label BOOLEAN[], alpha DOUBLE[]",
        "decibans DOUBLE[]",
        """(source, id, features, label, alpha := 1.0) AS TABLE
        WITH _given AS (
            SELECT list(_id) AS _id, list(_label) AS _label,
                _naive_bayes({'features': list(_features), 'label': list(_label),
                    'alpha': [alpha::DOUBLE]}) AS _answer
            FROM (SELECT id AS _id, list_distinct(features::VARCHAR[]) AS _features, label::BOOLEAN AS _label
                FROM query_table(source))
        ), _scored AS (
            SELECT unnest(_id) AS _id, unnest(_label) AS _label, unnest(_answer.decibans) AS decibans FROM _given
        )
        SELECT _id AS id, _label AS label, decibans, 1 / (1 + pow(10, -decibans / 10)) AS probability FROM _scored""",
    ),
    "backbone": Function(
        _backbone,
        "a VARCHAR[], b VARCHAR[], weight DOUBLE[]",
        "p_value DOUBLE[]",
        """(source, a, b, weight) AS TABLE
        SELECT unnest(_a) AS a, unnest(_b) AS b, unnest(_weight) AS weight,
            unnest(_backbone({'a': _a::TEXT[], 'b': _b::TEXT[], 'weight': _weight::DOUBLE[]}).p_value) AS p_value
        FROM (SELECT list(a) AS _a, list(b) AS _b, list(weight) AS _weight FROM query_table(source))""",
    ),
    "assign_subgroups": Function(
        _assign_subgroups,
        "codes VARCHAR[][], model VARCHAR[]",
        "cluster INTEGER[]",
        """(source, id, codes, disease, method := 'lca') AS TABLE
        SELECT unnest(_id) AS id, unnest(_assign_subgroups({'codes': _codes, 'model': [(
            SELECT _m.model FROM subgroups.models AS _m WHERE _m.index_code = disease AND _m.method = method
        )]}).cluster) AS cluster
        FROM (SELECT list(id) AS _id, list(codes::VARCHAR[]) AS _codes FROM query_table(source))""",
    ),
    "kaplan_meier": Function(
        _kaplan_meier,
        "days DOUBLE[], event BOOLEAN[], entry DOUBLE[], count BIGINT[], stratum BIGINT[]",
        '"group" BIGINT[], days DOUBLE[], at_risk BIGINT[], events BIGINT[], censored BIGINT[], survival DOUBLE[], '
        "lower DOUBLE[], upper DOUBLE[]",
        """(source, days, event, stratum := 'all', entry := NULL) AS TABLE
        WITH _counted AS (
            SELECT _stratum, _days, _event, _entry, count(*) AS _count, dense_rank() OVER (ORDER BY _stratum) AS _group
            FROM (SELECT stratum AS _stratum, days::DOUBLE AS _days, event::BOOLEAN AS _event, entry::DOUBLE AS _entry
                FROM query_table(source))
            GROUP BY _stratum, _days, _event, _entry
        ), _curves AS (
            SELECT _kaplan_meier({'days': list(_days), 'event': list(_event), 'entry': list(_entry),
                'count': list(_count), 'stratum': list(_group)}) AS _c FROM _counted
        )
        SELECT _stratum AS stratum, _days AS days, at_risk, events, censored, survival, lower, upper FROM (
            SELECT unnest(_c."group") AS _group, unnest(_c.days) AS _days, unnest(_c.at_risk) AS at_risk,
                unnest(_c.events) AS events, unnest(_c.censored) AS censored, unnest(_c.survival) AS survival,
                unnest(_c.lower) AS lower, unnest(_c.upper) AS upper FROM _curves
        ) JOIN (SELECT DISTINCT _group, _stratum FROM _counted) USING (_group) ORDER BY _group, _days""",
    ),
}


def mentions_function(text: str) -> bool:
    """Registering costs a command a few tenths of a second, which most queries can be spared."""
    return re.search("|".join(FUNCTIONS), text, re.IGNORECASE) is not None


def _on_lists(function: Callable[..., Columns]) -> Callable[[Any], Any]:
    def call(batch: Any) -> Any:
        import pyarrow as pa

        answers = []
        for given in batch:
            columns = {name: given[name].values for name in given}
            answers.append(None if any(column is None for column in columns.values()) else function(**columns))
        return pa.array(answers)

    return call


def register(con: Connection) -> None:
    for name, function in FUNCTIONS.items():
        takes, gives = (duckdb.sqltype(f"STRUCT({fields})") for fields in (function.takes, function.gives))
        con.create_function(f"_{name}", _on_lists(function.python), [takes], gives, type=ARROW, null_handling=SPECIAL)
        con.execute(f"CREATE TEMP MACRO {name}{function.macro}")
