from collections.abc import Mapping
from typing import Any

from django import forms

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Lookup, Schema, ValueRule
from mastering.engine.preparing.checking import MAX_RULE_CHARACTERS
from mastering.engine.preparing.lookups import built_in, parse_table, table_text

_TABLES = {
    Lookup.PLACEHOLDERS: ("Placeholders", "These stand for no value.", "keine Angabe"),
    Lookup.JUNK_EMAIL_NAMES: (
        "Junk email names",
        "An email with one of these before its @ counts as missing.",
        "frontdesk",
    ),
    Lookup.NICKNAMES: ("Nicknames", "Give each its formal names.", "Sasha = Alexander Alexandra"),
    Lookup.TITLES: ("Titles", "These are left out of names.", "Pani = Pani"),
    Lookup.NAME_SUFFIXES: ("Name suffixes", "They tell generations apart.", "fils = Jr"),
    Lookup.DEGREES: ("Degrees", "These are left off the end of a name.", "FRCS"),
    Lookup.GENDERS: ("Genders", "Give each its code.", "mujer = F"),
    Lookup.KINDS: ("Types", "Each is a person, a couple or an organisation.", "Fam = couple"),
    Lookup.ORGANISATION_WORDS: ("Organisation words", "No person's name has them.", "Sangha"),
    Lookup.ADDRESS_WORDS: ("Address words", "Give each abbreviation in full.", "Gs = Gasse"),
    Lookup.STATES: ("States", "Give each its code.", "Bayern, Bavaria = BY"),
    Lookup.COUNTRIES: ("Countries", "Give each its code.", "Ελλάδα = GR"),
    Lookup.COMPANY_SUFFIXES: (
        "Legal forms",
        "These are compared apart from the name.",
        "SCCL = SCoop",
    ),
    Lookup.COMPANY_WORDS: ("Company words", "Give each abbreviation in full.", "Whse = Warehouse"),
    Lookup.COMPANY_ALIASES: (
        "Company aliases",
        "Give the names that one company goes by.",
        "Facebook = Meta",
    ),
}


class RuleForm(forms.Form):
    attribute = forms.ChoiceField()
    value = forms.CharField(max_length=MAX_RULE_CHARACTERS)
    is_pattern = forms.BooleanField(required=False, label="Treat * and ? as wildcards")
    allowed = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, schema: Schema, data: Any = None) -> None:
        super().__init__(data)
        names = [(each.name, each.name) for each in schema.attributes]
        self.fields["attribute"] = forms.ChoiceField(
            label="Column", choices=[("", "Any"), *names], required=False
        )

    def rule(self) -> ValueRule:
        if not self.is_valid():
            raise InputError(
                f"Choose a column, and give a value of 1 to {MAX_RULE_CHARACTERS} characters."
            )
        # Browsers send a line break as two characters, and files are read with one.
        value = self.cleaned_data["value"].replace("\r\n", "\n")
        given = {**self.cleaned_data, "attribute": self.cleaned_data["attribute"] or None}
        return ValueRule(**{**given, "value": value})


class LookupsForm(forms.Form):
    def __init__(self, schema: Schema, data: Any = None) -> None:
        super().__init__(data)
        for lookup, (label, purpose, example) in _TABLES.items():
            self.fields[lookup] = forms.CharField(
                label=label,
                help_text=purpose,
                required=False,
                initial=table_text(schema.lookups.get(lookup, {})),
                widget=forms.Textarea({"rows": 2, "placeholder": f"Such as: {example}"}),
            )

    def clean(self) -> dict[str, Any]:
        tables: dict[str, Any] = {}
        for lookup in _TABLES:
            try:
                tables[lookup] = parse_table(lookup, self.cleaned_data.get(lookup, ""))
            except InputError as error:
                self.add_error(lookup, str(error))
        return tables

    def with_built_in(self) -> list[tuple[forms.BoundField, Mapping[str, str]]]:
        return [(self[lookup], built_in(lookup)) for lookup in _TABLES]
