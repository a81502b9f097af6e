from comorbase.assets import MODELS
from comorbase.modeling.catalog import catalog, parse, render
from comorbase.modeling.compiler import compile_models
from comorbase.modeling.lineage import files_named, tables_read


def test_the_checked_in_sql_is_what_the_models_compile_to():
    compiled = compile_models(MODELS.rglob("*.py"))
    drifted = [name for name in compiled.keys() | catalog().keys() if compiled.get(name) != catalog().get(name)]
    assert not drifted, "run: python -m comorbase.modeling.compiler"


def test_a_file_reads_back_as_written():
    assert all(parse(render(relation)) == relation for relation in catalog().values())


def test_lineage_leaves_out_with_clauses_functions_and_files():
    sql = """WITH a AS (FROM core.persons) SELECT * FROM a, range(3), mine, 'x.csv', read_csv('y.csv', delim = ';'),
        read_parquet(['z/*.parquet']) WHERE 1 IN (SELECT 1 FROM "cohorts".members)"""
    assert tables_read(sql) == ("cohorts.members", "core.persons", "mine")
    assert sorted(files_named(sql)) == ["x.csv", "y.csv", "z/*.parquet"]
