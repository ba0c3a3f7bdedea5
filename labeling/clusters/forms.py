from django import forms

from labeling.clusters.queries import Show


class ClusterFilter(forms.Form):
    show = forms.ChoiceField(choices=Show.choices, required=False)
    q = forms.CharField(required=False)

    def chosen(self, default: Show) -> tuple[str, str]:
        """The list and the search text. What is not valid counts as not given."""
        self.is_valid()
        return self.cleaned_data.get("show") or default, self.cleaned_data.get("q", "")
