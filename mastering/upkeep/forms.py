from collections.abc import Mapping

from django import forms

from mastering.engine.core.errors import InputError
from mastering.upkeep.models import Mode

LONGEST_VALUE = 10_000
LONGEST_PAUSE_MINUTES = 60 * 24 * 366


def posted_columns(posted: Mapping[str, object]) -> dict[str, str | None]:
    """What a person said each of a file's columns is."""
    said = {
        name.removeprefix("column:"): str(x)
        for name, x in posted.items()
        if name.startswith("column:")
    }
    if any("\0" in name + answer for name, answer in said.items()):
        raise InputError("A column's name cannot have a NUL character.")
    return {name: answer or None for name, answer in said.items()}


class RefreshForm(forms.Form):
    source = forms.CharField(widget=forms.Select)
    mode = forms.ChoiceField(choices=Mode.choices)
    file = forms.FileField(allow_empty_file=True)


class FeedForm(forms.Form):
    mode = forms.ChoiceField(choices=Mode.choices)
    folder = forms.CharField(
        label="Watched folder",
        required=False,
        widget=forms.TextInput({"class": "wide"}),
        help_text="On the server, and perhaps with a pattern: /data/drops/crm-*.csv",
    )
    url = forms.CharField(
        label="Or a database",
        required=False,
        widget=forms.PasswordInput({"class": "wide", "autocomplete": "off"}, render_value=True),
        help_text="postgresql://user:password@host:port/name. Empty keeps the saved one.",
    )
    query = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}))
    every_minutes = forms.IntegerField(
        label="Minutes between refreshes",
        required=False,
        min_value=1,
        max_value=LONGEST_PAUSE_MINUTES,
        help_text="Leave it empty to fetch only when you ask. A day has 1440.",
    )
    publish_within = forms.FloatField(
        label="Publish by itself if at most this percentage of ids change",
        required=False,
        min_value=0,
        max_value=100,
        help_text="It applies to uploads too, once something has been published.",
    )
