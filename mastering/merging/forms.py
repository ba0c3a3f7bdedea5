"""The editor of criteria posts them all each time, with the button that was pressed."""

from django.http import QueryDict

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Schema
from mastering.engine.merge_list.rules import MAX_CRITERIA, Criterion, MergeRules
from mastering.engine.survivorship.rules import Test
from mastering.entities.forms.survivorship import after_step, posted_pick


def posted_rules(posted: QueryDict, schema: Schema) -> MergeRules:
    criteria = []
    for key in posted.getlist("criterion")[: MAX_CRITERIA + 1]:
        try:
            pick = posted_pick(posted, key, schema)
        except ValueError:
            raise InputError("A criterion is not among the choices. Load the page again.") from None
        name = posted.get(f"{key}-name", "").strip()
        criteria.append(Criterion(pick.test, pick.attribute, pick.value, pick.sources, name))
    new = Criterion(Test.NOT_NULL, schema.attributes[0].name)
    return MergeRules(
        after_step(posted.get("step", ""), "criterion", criteria, new),
        posted.get("household", ""),
        bool(posted.get("keep_apart")),
    )
