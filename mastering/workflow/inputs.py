from dataclasses import field
from typing import Annotated

from mastering.engine.core.errors import InputError
from mastering.engine.settings.counterparts import Answers
from mastering.projects.inputs import MAX_PROJECT_NAME
from mastering.projects.models import MAX_SEED
from mastering.projects.shapes import AS_JSON, Input, TableFile, Text, about
from mastering.projects.shapes.common import OneFile
from mastering.sources.inputs import DatabaseUrl


class NewResolution(Input):
    """Each file becomes a source that is named after it. Send `files` once for each."""

    files: list[TableFile]
    name: Annotated[
        str, about(help="Without one, it is named after the files.", max_length=MAX_PROJECT_NAME)
    ] = ""
    id_column: Annotated[str, about(help="Without one, each file's own is looked for.")] = ""
    seed: Annotated[int, about(ge=0, le=MAX_SEED)] = 0

    def __post_init__(self) -> None:
        if not self.files:
            raise InputError("Send at least one file, as `files`.")


class FileAndList(Input):
    master_list: Annotated[
        TableFile, about("Master list", "Each of its rows is a different thing.")
    ]
    file: Annotated[TableFile, about("File to match", "Its rows are looked for in the list.")]


class NewCopy(Input):
    name: Annotated[Text, about("Name of the new project", max_length=MAX_PROJECT_NAME)]
    with_model: Annotated[
        bool,
        about(
            "Start from what was learnt here",
            "Untick it if the new files are of another kind, or many times as large.",
        ),
    ] = True


class WhichIsWhich(Input):
    """Says what replaces each source and column that the settings name and the project lacks.

    `sources` is by the settings' names. `columns` is by the project's source, and then by the
    settings' column. Null says that nothing replaces one.
    """

    sources: Annotated[dict[str, str | None], AS_JSON] = field(default_factory=dict)
    columns: Annotated[dict[str, dict[str, str | None]], AS_JSON] = field(default_factory=dict)

    @property
    def answers(self) -> Answers:
        return Answers(self.sources, self.columns)


class SettingsImport(WhichIsWhich, OneFile):
    pass


class TableExport(Input):
    export: Annotated[Text, about("What to write")]
    url: DatabaseUrl
    table: Annotated[
        Text,
        about(help="Its rows are replaced at one moment. In a bucket, a path: results/golden.csv"),
    ]
