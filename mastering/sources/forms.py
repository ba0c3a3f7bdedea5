from pathlib import PurePath
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from mastering.engine.core.schema import Schema, Tag
from mastering.sources.models import MAX_NAME_CHARACTERS


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class _SeveralFiles(forms.FileField):
    widget = _SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(each, initial) for each in data or [None]]


class UploadForm(forms.Form):
    uploads = _SeveralFiles(
        label="CSV files",
        allow_empty_file=True,
        help_text="One or more. Each becomes a source, named after its file.",
    )
    id_column = forms.CharField(
        required=False,
        max_length=500,
        help_text="The column that holds each row's own id. Leave it empty to number the rows.",
    )
    duplicate_free = forms.BooleanField(
        required=False,
        label="Free of duplicates",
        help_text="No two rows of one file are the same, so look only between files.",
    )


def source_name(file: "UploadedFile[bytes]") -> str:
    return PurePath(file.name or "").stem[:MAX_NAME_CHARACTERS].strip() or "source"


class SchemaForm(forms.Form):
    """Fields are named after what they set, so a page that is out of date sets nothing else."""

    def __init__(self, schema: Schema, data: Any = None) -> None:
        super().__init__(data)
        tags = [(tag.value, tag.label) for tag in Tag]
        for attribute in schema.attributes:
            self.fields[f"tag:{attribute.name}"] = forms.ChoiceField(
                choices=tags,
                initial=attribute.tag.value,
                required=False,
                widget=forms.Select({"aria-label": f"Tag of {attribute.name}"}),
            )
        for source in schema.sources:
            self.fields[f"duplicates:{source.name}"] = forms.ChoiceField(
                choices=[("some", "May have some"), ("none", "Has none")],
                initial="none" if source.duplicate_free else "some",
                required=False,
                widget=forms.Select({"aria-label": f"Duplicates within {source.name}"}),
            )

    def chosen(self, kind: str) -> dict[str, Any]:
        given = ((*name.split(":", 1), value) for name, value in self.cleaned_data.items() if value)
        return {name: value for prefix, name, value in given if prefix == kind}
