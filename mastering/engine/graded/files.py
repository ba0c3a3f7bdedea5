"""Reads rule sets as files: the two that ship, and a user's own."""

from importlib.resources import files

from mastering.engine.core.schema import Schema
from mastering.engine.core.yaml_files import SettingError, error_at, read_yaml
from mastering.engine.graded.checking import check_rules, working_levels
from mastering.engine.graded.rules import GradedRules

SHIPPED = ("consumer", "business")


def shipped_file(name: str) -> bytes:
    return (files(__package__) / "rule_sets" / f"{name}.yaml").read_bytes()


def read_rules(content: bytes, schema: Schema) -> GradedRules:
    rules, lines = read_yaml(content, GradedRules)
    try:
        check_rules(rules, schema)
    except SettingError as error:
        raise error_at(error.path, lines, str(error)) from error
    working_levels(rules, schema)
    return rules
