"""Naive Bayes and the backbone, as SQL table functions."""

from typing import Any

from comorbase.warehouse.functions import Columns, Function, array


def _naive_bayes(features: Any, label: Any, alpha: Any) -> Columns:
    import numpy as np
    from scipy import sparse

    from comorbase.udf import mnb

    names = features.flatten().dictionary_encode()
    persons = np.repeat(np.arange(len(features)), features.value_lengths().fill_null(0))
    matrix = sparse.csr_array(
        (np.ones(len(persons), np.int32), (persons, array(names.indices))), (len(features), len(names.dictionary))
    )
    known = np.flatnonzero(array(label.is_valid()))
    cases = array(label.drop_null())
    if cases.all() or not cases.any() or not alpha[0].as_py() > 0:
        raise ValueError("naive_bayes needs rows with a true label, rows with a false one, and alpha above 0")
    model = mnb.fit(matrix[known], sparse.csr_array(cases[:, None].astype(np.int32)), alpha[0].as_py())
    return {"decibans": model.score(matrix)[:, 0]}


def _backbone(a: Any, b: Any, weight: Any) -> Columns:
    from comorbase.udf.backbone import p_values

    return {"p_value": p_values(*map(array, (a, b, weight)))}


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
}
