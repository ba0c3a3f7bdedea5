"""Tells which attributes of a changed schema are those of the schema before.

A project lists the name of every attribute that it has had. An attribute keeps its place in that
list for good, so the place is its identity, and two lists say what was renamed between them.
"""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from mastering.engine.core.schema import Schema, ValueRule

_Column = tuple[str, str]


def successors(before: Schema, after: Schema, told: Mapping[str, str]) -> dict[str, str]:
    """Gives the new name of each attribute that goes on. `told` has those that are known for sure.

    Any other needs its name or one of its columns. Where those disagree, as they do when two
    names or two columns are swapped, its place among the attributes decides.
    """
    old, new = _columns_of(before), _columns_of(after)
    likeness = {
        (was, now): (was == now) + len(had & has) / len(had | has) + (old_place == new_place) / 2
        for old_place, (was, had) in enumerate(old.items())
        for new_place, (now, has) in enumerate(new.items())
        if was == now or had & has
    }
    sure = [(was, now) for was, now in told.items() if was in old and now in new]
    # An attribute whose columns all left has freed its name for one that is renamed.
    sure.sort(key=lambda names: names[0] == names[1])
    found: dict[str, str] = {}
    for was, now in [*sure, *sorted(likeness, key=lambda names: -likeness[names])]:
        if was not in found and now not in found.values():
            found[was] = now
    return found


def lasting_names(names: Sequence[str], going_on: Mapping[str, str], after: Schema) -> list[str]:
    """Gives the lasting list of names after a change.

    An attribute that comes back by name has its old place again.
    """
    present = [each.name for each in after.attributes]
    taken, listed = {*going_on.values()}, list[str]()
    for name in names:
        is_displaced = name not in going_on and name in taken
        listed.append(
            _aside(name, [*names, *present, *listed]) if is_displaced else going_on.get(name, name)
        )
    return [*dict.fromkeys([*listed, *present])]


def new_names(names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Maps the names of one list to another's, which may be earlier and so lack some."""
    padded = [*others]
    for name in names[len(others) :]:
        padded.append(_aside(name, padded))
    return {was: now for was, now in zip(names, padded, strict=False) if was != now}


def with_rules_following(before: Schema, after: Schema, going_on: Mapping[str, str]) -> Schema:
    """Moves each unchanged bad-value rule along with its attribute, and with its columns."""
    old, new, standing = _columns_of(before), _columns_of(after), set(before.value_rules)

    def followed(rule: ValueRule) -> list[ValueRule]:
        if rule.attribute is None or rule not in standing:
            return [rule]
        had, own = old[rule.attribute], going_on.get(rule.attribute)
        return [replace(rule, attribute=x) for x in new if x == own or had & new[x]]

    rules = dict.fromkeys(each for rule in after.value_rules for each in followed(rule))
    return replace(after, value_rules=tuple(rules))


def _columns_of(schema: Schema) -> dict[str, set[_Column]]:
    return {
        each.name: {
            (source.name, column)
            for source in schema.sources
            if each.name in source.feeds
            for column in source.feeds[each.name].columns
        }
        for each in schema.attributes
    }


def _aside(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name = f"{name} (absent)"
    return name
