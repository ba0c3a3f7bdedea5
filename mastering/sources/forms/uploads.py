from typing import Any

from django import forms

from mastering.engine.reading.findings import WORKBOOKS, Format
from mastering.engine.reading.preview import Preview
from mastering.projects.shapes.forms import InputForm
from mastering.sources.inputs import ImportChoices

_SHOWN_FOR: dict[str, list[Format]] = {
    "sheet": [*WORKBOOKS],
    "separator": [Format.CSV],
    "quote": [Format.CSV],
    "encoding": [Format.CSV, Format.JSONL, Format.JSON],
    "header_row": [Format.CSV, *WORKBOOKS],
    "ragged_rows": [Format.CSV, Format.JSONL, Format.JSON],
}


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class _SeveralFiles(forms.FileField):
    widget = _SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(each, initial) for each in data or [None]]


class UploadForm(forms.Form):
    uploads = _SeveralFiles(
        label="Files",
        allow_empty_file=True,
        help_text="CSV or TSV (also gzipped), Excel or ODS workbooks, Parquet, JSON, or a zip of "
        "such files.",
    )


def fit_to_file(form: InputForm[ImportChoices], preview: Preview) -> None:
    """Offers what this file has, shows what was found out, and leaves out what its format lacks."""
    form.order_fields(["name", "id_column"])
    form.offer("id_column", {"": "Use row numbers"} | {x: x for x in preview.columns})
    sheet = form["sheet"].value() or ""
    others = {x: x for x in preview.sheets if x != preview.options.sheet}
    form.offer("sheet", {sheet: sheet or preview.options.sheet} | others)
    for name in ("separator", "quote", "encoding", "header_row"):
        found = getattr(preview.options, name)
        form.fields[name].widget.attrs["placeholder"] = "tab" if found == "\t" else found or ""
    for name, formats in _SHOWN_FOR.items():
        if preview.format not in formats:
            del form.fields[name]
