from typing import Any

from django import forms

from mastering.engine.reading.findings import Format
from mastering.engine.reading.options import RaggedRows, ReadOptions, RepeatedIds
from mastering.engine.reading.preview import Preview
from mastering.sources.models import MAX_NAME_CHARACTERS

_SHOWN_FOR = {
    "sheet": [Format.XLSX],
    "separator": [Format.CSV],
    "quote": [Format.CSV],
    "encoding": [Format.CSV, Format.JSONL],
    "header_row": [Format.CSV, Format.XLSX],
    "ragged_rows": [Format.CSV, Format.XLSX, Format.JSONL],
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
        help_text="CSV or TSV (also gzipped), Excel workbooks, Parquet or JSON Lines. "
        "You see how each is read before it is imported.",
    )


class QueryForm(forms.Form):
    name = forms.CharField(label="Name of the source", max_length=MAX_NAME_CHARACTERS)
    url = forms.CharField(
        label="Database",
        max_length=2_000,
        widget=forms.TextInput({"class": "wide", "autocomplete": "off"}),
        help_text="postgresql://user:password@host:5432/name. It is used once, and not kept.",
    )
    query = forms.CharField(
        max_length=100_000,
        widget=forms.Textarea({"rows": 4}),
        help_text="One SELECT. It runs in a read-only transaction.",
    )


class ReadingForm(forms.Form):
    """An empty option is found out from the file, and shows what was found as its placeholder."""

    name = forms.CharField(label="Name of the source", max_length=MAX_NAME_CHARACTERS)
    id_column = forms.CharField(required=False, strip=False, widget=forms.Select)
    sheet = forms.CharField(required=False, strip=False, widget=forms.Select)
    separator = forms.CharField(required=False, strip=False, max_length=20)
    quote = forms.CharField(required=False, max_length=20)
    encoding = forms.CharField(required=False, max_length=40)
    header_row = forms.IntegerField(required=False, min_value=0, help_text="0 for no header")
    ragged_rows = forms.ChoiceField(
        required=False,
        choices=[(RaggedRows.REFUSE, "Stop the import"), (RaggedRows.SET_ASIDE, "Set them aside")],
    )
    repeated_ids = forms.ChoiceField(
        label="Rows that repeat an id",
        required=False,
        choices=[
            (RepeatedIds.REFUSE, "Stop the import"),
            (RepeatedIds.SET_ASIDE, "Set them aside"),
            (RepeatedIds.COMBINE, "Make one record"),
        ],
    )
    duplicate_free = forms.BooleanField(required=False, label="It has no duplicates within it")

    def options(self) -> ReadOptions:
        given = {name: self.cleaned_data.get(name) for name in ReadOptions.__struct_fields__}
        chosen: dict[str, Any] = {k: v for k, v in given.items() if v not in (None, "")}
        return ReadOptions(**chosen)

    def fit_to(self, preview: Preview) -> None:
        """Offer what this file has, and leave out the options that its format does not."""
        ids = [("", "None: number the rows"), *((name, name) for name in preview.columns)]
        self.fields["id_column"].widget.choices = ids
        self.fields["sheet"].widget.choices = [
            ("", preview.options.sheet),
            *((name, name) for name in preview.sheets if name != preview.options.sheet),
        ]
        if chosen := self["sheet"].value():
            self.fields["sheet"].widget.choices[0] = (chosen, chosen)
        for name in ("separator", "quote", "encoding", "header_row"):
            found = getattr(preview.options, name)
            self.fields[name].widget.attrs["placeholder"] = "tab" if found == "\t" else found or ""
        for name, formats in _SHOWN_FOR.items():
            if preview.format not in formats:
                del self.fields[name]
