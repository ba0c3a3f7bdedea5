from typing import Annotated

from mastering.projects.shapes import Input, Text, about
from mastering.sources.inputs import DatabaseUrl


class TableExport(Input):
    export: Annotated[Text, about("What to write")]
    url: DatabaseUrl
    table: Annotated[
        Text,
        about(help="Its rows are replaced at one moment. In a bucket, a path: results/golden.csv"),
    ]
