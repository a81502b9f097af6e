"""The stored subgroup models, as SQL table functions."""

from typing import Any

from comorbase.warehouse.functions import Columns, Function


def _assign_subgroups(codes: Any, model: Any) -> Columns:
    from comorbase.udf.subgroup_model import assign

    if model[0].as_py() is None:
        raise ValueError(
            "subgroups.models has no model of that index code and method. A disease has none if it was skipped "
            "(see subgroups.diseases) or its structure is not supported (see subgroups.structure)"
        )
    return {"cluster": assign(model[0].as_py(), codes.to_pylist())}


FUNCTIONS = {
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
}
