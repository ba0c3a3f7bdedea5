"""Finds what a new version of the schema would leave unable to work, among all that is stored."""

from collections.abc import Collection, Sequence

from django.db.models import Model

from mastering.engine.core.errors import quoted
from mastering.engine.settings.dependants import Pruning
from mastering.engine.settings.samples import Sample
from mastering.projects.confirmations import require_confirmed
from mastering.sources.models import Dependant, SchemaVersion
from mastering.sources.store import load_sample


class Orphans:
    def __init__(
        self, before: SchemaVersion, after: SchemaVersion, replaced: Collection[type[Model]] = ()
    ) -> None:
        """`replaced` has the kinds of setting that the caller saves anew along with the schema."""
        pruning = Pruning(before.renaming(after).after, after.schema)
        if SchemaVersion not in replaced:
            pruning.note_schema()
        kinds = [kind for kind in Dependant.__subclasses__() if kind not in replaced]
        self._project = after.project
        self._rows = [row for kind in kinds for row in kind.without_orphans(after, pruning)]
        self.losses = [*pruning.losses, *_unreadable(pruning, load_sample(after))]
        """Each loss is told in a sentence."""

    def remove(self, confirmation: str, more_losses: Sequence[str] = ()) -> None:
        """Removes the orphans, in the transaction of the new version, which a refusal fails."""
        require_confirmed([*more_losses, *self.losses], confirmation)
        if self._rows:
            self._project.lock()
        for row in self._rows:
            row.save()


def _unreadable(pruning: Pruning, sample: Sample) -> list[str]:
    tags = {each.name: each.tag for each in pruning.before.attributes}
    return [
        f"The values of {quoted(each.name)} cannot be read as {each.tag.label}, "
        "and would count as missing."
        for each in pruning.after.cleaned
        if tags.get(each.name, each.tag) is not each.tag and sample.is_unreadable(each.name)
    ]
