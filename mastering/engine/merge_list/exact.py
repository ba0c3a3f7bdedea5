"""Makes the exact second pass. It is an equality rule, so k equal records give k - 1 pairs."""

from collections.abc import Sequence

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import visible
from mastering.engine.core.schema import Schema


def exact_rule(names: Sequence[str], schema: Schema) -> str:
    """Writes a rule over these columns' cleaned attributes, so a placeholder matches nothing."""
    fed = {
        visible(column).casefold(): attribute
        for source in schema.sources
        for attribute, feed in source.feeds.items()
        for column in feed.columns
    }
    tagged = {str(each.tag): each.name for each in reversed(schema.cleaned)}
    known = tagged | fed | {visible(each.name).casefold(): each.name for each in schema.attributes}
    attributes = []
    for name in names:
        if (attribute := known.get(visible(name).casefold())) is None:
            raise InputError(f"There is no column {quoted(name)} for an exact pass.")
        attributes.append(attribute.replace('"', '""'))
    if not attributes:
        raise InputError("An exact pass needs at least one column.")
    return " and ".join(f'clean("{each}")' for each in attributes)
