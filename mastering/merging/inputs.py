from mastering.projects.shapes import Input, Text
from mastering.projects.shapes.common import OneFile


class NewRelationships(OneFile):
    replace: bool = False


class ExactPass(Input):
    columns: list[Text]


class PatternFilter(Input):
    likely: bool = False
