import pytest
from msgspec.inspect import StrType, StructType, Type, type_info

from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.schema import Attribute, Feed, Schema, SourceSpec, Tag
from mastering.engine.graded.rules import GradedComparison, GradedRules, Level
from mastering.engine.preparing.continuity import lasting_names, new_names, successors
from mastering.engine.settings import Matching, Method, Outputs
from mastering.engine.settings.dependants import Pruning
from mastering.engine.settings.renaming import Renaming, references_of

# The texts that name no attribute. Sources and columns keep their names for good.
PLAIN_TEXTS = {
    *("Attribute.pattern", "Feed.columns", "SourceSpec.name", "ValueRule.value", "Schema.lookups"),
    *(
        "Similar.pattern",
        "GradedComparison.routine",
        "Level.name",
        "Level.patterns",
        "Outputs.first_ids_from",
    ),
    *("Pick.value", "Pick.sources", "Criterion.value", "Criterion.sources", "Criterion.name"),
    *("SourceSpec.country", "SourceSpec.of", "Survivorship.preferred_sources"),
}


def schema_of(tags=(), **columns):
    attributes = tuple(Attribute(name, dict(tags).get(name, Tag.TEXT)) for name in columns)
    feeds = {name: Feed(tuple(each.split())) for name, each in columns.items()}
    return Schema(attributes, (SourceSpec("s", feeds),))


PEOPLE = schema_of({"last": Tag.SURNAME, "tel": Tag.PHONE}, last="ln", tel="tel", code="c")


def inner(kind):
    own = (getattr(kind, name) for name in kind.__struct_fields__)
    return [x for each in own for x in (each if isinstance(each, tuple) else [each])]


def unmarked_texts(kind, field=""):
    if isinstance(kind, StructType):
        for each in kind.fields:
            is_marked = references_of(kind.cls)[each.name]
            yield from unmarked_texts(
                each.type, not is_marked and f"{kind.cls.__name__}.{each.name}"
            )
    elif isinstance(kind, StrType) and field:
        yield field
    elif isinstance(kind, Type):
        yield from (x for each in inner(kind) for x in unmarked_texts(each, field))


def test_every_text_in_the_settings_is_typed_as_a_reference_or_known_to_be_none():
    specs = map(type_info, (Schema, BlockingModel, Outputs))
    assert {field for each in specs for field in unmarked_texts(each)} == PLAIN_TEXTS


@pytest.mark.parametrize(
    ("names", "rule", "expected"),
    [
        ({"tel": "mobile"}, "tel AND clean( TEL )", 'tel AND clean("mobile")'),
        ({"last": "c"}, "(last) or c", '(clean("c")) or c'),
        ({"last": 'a "b"'}, "surname AND `last`", 'surname AND clean("a ""b""")'),
        ({"code": "phone"}, "phone", 'clean("tel")'),
        ({"last": "code", "code": "last"}, "last AND code", 'clean("code") AND clean("last")'),
        ({"last": "x"}, "last AND (", "last AND ("),
    ],
    ids=["a column stays", "as a column", "a tag stays", "as a tag", "a swap", "no rule"],
)
def test_an_equality_rule_goes_on_meaning_the_same(names, rule, expected):
    assert Renaming(PEOPLE, names)(Matching(rules=(rule,))).rules == (expected,)


def graded(*names, keys=()):
    fields = tuple(GradedComparison(name, "SPELLING", (90,)) for name in names)
    level = Level("person", fields, (f"P1 {'-' * len(names)}",))
    return GradedRules(window_keys=keys, levels=(level,))


def test_graded_rules_follow_an_attribute_and_keep_their_tags():
    rules = graded("Code", "surname", "company | last", keys=("tel + first(last, 2)", "phone"))
    renaming = Renaming(PEOPLE, {"code": "surname", "last": "family"})
    expected = graded("surname", "family", "family", keys=("tel + first(family, 2)", "phone"))
    assert renaming(rules) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (schema_of(b="x", a="y"), {"a": "b", "b": "a"}),
        (schema_of(a="y", b="x"), {"a": "a", "b": "b"}),
        (schema_of(b="y", a="x"), {"a": "a", "b": "b"}),
        (schema_of(b="x y"), {"b": "b"}),
        (schema_of(c="y", d="x"), {"a": "d", "b": "c"}),
    ],
    ids=["names swap", "columns swap", "another order", "two join", "new names and order"],
)
def test_attributes_are_known_without_ids(after, expected):
    assert successors(schema_of(a="x", b="y"), after, {}) == expected


def test_one_that_takes_the_name_of_another_does_not_take_its_place():
    names = lasting_names(["a", "b"], {"b": "a"}, schema_of(a="x y"))
    assert new_names(["a", "b"], names) == {"a": "a (absent)", "b": "a"}
    assert lasting_names(["a", "b"], {"b": "b"}, schema_of(b="y", a="z")) == ["a", "b"]


def test_what_cannot_be_taken_out_of_graded_rules_is_listed():
    before = schema_of(
        {"last": Tag.SURNAME, "key": Tag.SEPARATION_KEY}, last="l", code="c", key="k"
    )
    pruning = Pruning(before, schema_of(rest="l c k"))
    outputs = Outputs(Matching(Method.GRADED, graded=graded("surname", "code")))
    pruning.note_schema()
    assert pruning.outputs(outputs) == outputs
    key, blank, broken = pruning.losses
    assert key == 'The separation key "key" would be removed.'
    assert blank == 'The graded rules would find "surname" always blank.'
    assert '"code" is not an attribute' in broken
