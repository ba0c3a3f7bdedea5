from django import forms
from django.http import QueryDict

from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef


class _PairForm(forms.Form):
    left_source = forms.CharField()
    left_id = forms.CharField()
    right_source = forms.CharField()
    right_id = forms.CharField()


def named_pair(data: QueryDict) -> RefPair:
    form = _PairForm(data)
    if not form.is_valid():
        raise InputError("The request does not name two records.")
    # Browsers send a line break as two characters, and files are read with one.
    names = [name.replace("\r\n", "\n") for name in form.cleaned_data.values()]
    return RefPair.of(RecordRef(*names[:2]), RecordRef(*names[2:]))


def named_verdict(data: QueryDict) -> Verdict:
    try:
        return Verdict(data.get("verdict", ""))
    except ValueError:
        raise InputError("Choose match, distinct or unsure.") from None
