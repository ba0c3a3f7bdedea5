from labeling.pairs.queries import labels, verdicts_of
from mastering.engine.reading.labels import LABEL_COLUMNS
from mastering.engine.reading.training_json import write_training
from mastering.engine.writing import Rows
from mastering.projects.downloads import Export
from mastering.projects.models import Project
from mastering.sources.queries.records import known_records


def _training(project: Project) -> bytes:
    verdicts = verdicts_of(labels(project))
    records = known_records(project, {ref for pair in verdicts for ref in pair})
    return write_training(verdicts, {ref: record.values for ref, record in records.items()})


LABELS_EXPORT = Export(
    "labels",
    "The verified labels in force.",
    lambda project: Rows.of_lists(LABEL_COLUMNS, list(labels(project).values_list(*LABEL_COLUMNS))),
)
TRAINING_EXPORT = Export(
    "training", "The same labels, as dedupe's training file.", _training, formats=("json",)
)
