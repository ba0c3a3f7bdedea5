"""Makes workbooks and zips for tests, and decoders that go wrong."""

import io
import re
import sys
import zipfile

import xlsxwriter


def workbook(**sheets):
    """Each sheet maps a cell to the row of values that starts there."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cell, values in rows.items():
                sheet.write_row(cell, values)
    return file.getvalue()


def formatted(value, number_format):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["v", value], book.add_format({"num_format": number_format}))
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_rows(book, rows):
    """Gives the workbook with this XML for its first sheet's rows."""
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    name = "xl/worksheets/sheet1.xml"
    before, after = re.split("(?<=<sheetData>).*(?=</sheetData>)", parts[name])
    return zipped(parts | {name: before + rows + after})


def endless(path):
    yield "a row"
    while True:
        pass


def crashing(path):
    yield "a row"
    sys.exit(1)
