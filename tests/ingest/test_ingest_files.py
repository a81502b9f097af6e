"""The reader gives the same table for every way of saving it, or says what is wrong."""

import datetime
import gzip
import zipfile

import duckdb
import pandas as pd
import pyreadstat
import pytest

from comorbase.errors import UserError
from comorbase.readers.files import Reader, read_rows
from comorbase.readers.paths import deliveries

NAMES = ["person_id", "code"]
TABLE = [{"person_id": "007", "code": "250.10"}, {"person_id": "7", "code": None}]
SAVED = {
    "plain": "person_id,code\n007,250.10\n7,\n",
    "byte-order mark": "\ufeffperson_id,code\r\n007,250.10\r\n7,NA",
    "old Mac line ends": "person_id,code\r007,250.10\r7,?\r",
    "mixed line ends": "person_id,code\r\n007,250.10\n7,\r\n",
    "semicolons and a hint": "sep=;\nperson_id;code\n007;250.10\n7;\n",
    "tabs": "person_id\tcode\n007\t250.10\n7\tNULL\n",
    "a title": "Report, 2019;\n# exported today\n;\nPerson ID ;CODE\n007;250.10\n7;\n",
    "spaces and quotes": '"person_id", "code"\n" 007 ", "250.10"\n"7", ""\n',
    "blank rows and totals": "person_id,code,\n\n007,250.10,\n   \n7,,\n,,\nTotal,2,\nSource: the registry,,\n\n",
    "files joined together": "person_id,code\n007,250.10\nperson_id,code\n7,\n",
}


def write_workbook(path, **sheets):
    """The least that a spreadsheet program needs."""

    def cell(value):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(path, "w") as book:
        tabs = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="{name}"/>' for n, name in enumerate(sheets, 1))
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{relation}"><sheets>{tabs}</sheets></workbook>')
        link = '<Relationship Id="{0}" Type="' + relation + '/{1}" Target="{2}"/>'
        links = "".join(link.format(name, "worksheet", f"worksheets/{name}.xml") for name in sheets)
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        top = link.format("top", "officeDocument", "xl/workbook.xml")
        book.writestr("_rels/.rels", f"<Relationships>{top}</Relationships>")
        for name, rows in sheets.items():
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>")


@pytest.mark.parametrize("how", SAVED)
def test_text_as_people_save_it(tmp_path, how):
    path = tmp_path / "it's [1].CSV"
    path.write_bytes(SAVED[how].encode())
    assert read_rows(path, NAMES) == TABLE


def test_compressed_text_and_other_encodings(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(SAVED["tabs"].encode("utf-16")))
    with duckdb.connect() as con, Reader(con) as reader:
        file = reader.open(tmp_path / "a.csv.gz", NAMES, encoding="utf-16")
        assert con.execute(f"SELECT c0, {file.value(1)} FROM {file.relation}").fetchall() == [
            (*row.values(),) for row in TABLE
        ]


@pytest.mark.parametrize("ending", ["parquet", "dta", "sav"])
def test_typed_formats_give_whole_numbers_and_dates_as_text(tmp_path, ending):
    frame = pd.DataFrame(
        {"id": [7.0, 12345678901.0], "code": ["038.9", None], "day": [datetime.date(2019, 12, 31), None]}
    )
    path = tmp_path / f"a.{ending}"
    frame.to_parquet(path) if ending == "parquet" else getattr(pyreadstat, f"write_{ending}")(frame, path)
    assert read_rows(path) == [
        {"id": "7", "code": "038.9", "day": "2019-12-31"},
        {"id": "12345678901", "code": None, "day": None},
    ]


def test_a_labelled_number_is_its_label(tmp_path):
    pyreadstat.write_dta(pd.DataFrame({"code": [1, 2]}), tmp_path / "a.dta", variable_value_labels={"code": {1: "I50"}})
    assert read_rows(tmp_path / "a.dta") == [{"code": "I50"}, {"code": "2"}]


@pytest.mark.parametrize("unit", ["us", "ns"])
@pytest.mark.parametrize("zone", ["Europe/Copenhagen", "+05:30", "-08:00"])
def test_a_timestamp_keeps_its_own_day(tmp_path, zone, unit):
    pd.DataFrame({"t": pd.to_datetime(["2020-01-01"]).tz_localize(zone).as_unit(unit)}).to_parquet(
        tmp_path / "a.parquet"
    )
    assert read_rows(tmp_path / "a.parquet") == [{"t": "2020-01-01 00:00:00"}]


def test_the_sheet_with_the_columns_is_read(tmp_path):
    sheet = [["Report"], NAMES, ["007", "250.10"], [7]]
    write_workbook(tmp_path / "a.xlsx", notes=[["Read me", "first"]], data=sheet)
    assert read_rows(tmp_path / "a.xlsx", NAMES) == TABLE
    write_workbook(tmp_path / "a.xlsx", north=sheet, south=sheet)
    with pytest.raises(UserError, match="several sheets: north, south"):
        read_rows(tmp_path / "a.xlsx", NAMES)


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("a.csv", b"person_id,code\n1,I50\n\n2\n", "line 4: fewer values"),
        ("a.csv", b'person_id,code\n1,"I50\nJ44"\n2,I50,J44\n', "line 4: more values"),
        ("a.csv", b'person_id,code\n1,"I50\n2,J44\n3,E11\n', "line 2: a quote that is never closed"),
        ("a.csv", b"person_id,code,code\n1,I50,J44\n", "several columns"),
        ("a.csv", "person_id,code\nSøren,I50\n".encode("cp1252"), "not UTF-8.*encoding"),
        ("a.csv", b"person_id,code\n" + b"1,I50\n" * 9000 + b"\xf8,I50\n", "not UTF-8.*encoding"),
        ("a.csv", "person_id,code\n1,I50\n".encode("utf-16-be"), "not UTF-8.*encoding"),
        ("a.csv", b"", "is empty"),
        ("a.csv.gz", gzip.compress(b"person_id,code\n" + b"".join(b"%d,I50\n" % n for n in range(9000)))[:-4000], ""),
        *((f"a.{ending}", b"not what it says", "") for ending in ("parquet", "xlsx", "sas7bdat", "dta", "csv.gz")),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_broken_file_is_named(tmp_path, name, content, told):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*{told}"):
        read_rows(tmp_path / name, NAMES)


def test_deliveries_come_in_order_of_number_without_what_programs_leave(tmp_path):
    for name in ("d10.csv", "d2.csv", "d3/b.parquet", "d3/a.parquet", "d3/_SUCCESS", "~$d.xlsx", "README.txt", "a.pdf"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for path in (tmp_path, tmp_path / "d*"):
        names = [[file.name for file in group] for group in deliveries(path)]
        assert names == [["d2.csv"], ["a.parquet", "b.parquet"], ["d10.csv"]]
