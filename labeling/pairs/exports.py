from labeling.pairs.queries import labels, signatures_of, verdicts_of
from mastering.engine.core.decisions import Decisions, RefPair, Signature, Verdict
from mastering.engine.core.records import RecordRef
from mastering.engine.core.writing import Rows
from mastering.engine.reading.labels import LABEL_COLUMNS
from mastering.engine.reading.training_json import write_training
from mastering.projects.downloads import Export
from mastering.projects.models import Project
from mastering.sources.queries.records import RecordValues, known_records


def _labels(project: Project) -> tuple[dict[RefPair, Verdict], dict[RecordRef, RecordValues]]:
    """Gives the labels, without those on records that a refresh has removed."""
    given = Decisions(verdicts_of(labels(project)))
    records = known_records(project, given.records)
    return given.only({*records}).verdicts, records


def _table(project: Project) -> Rows:
    verdicts, signatures = _labels(project)[0], signatures_of(labels(project))
    rows = [(*x.left, *x.right, said, *signatures.get(x, ())) for x, said in verdicts.items()]
    return Rows.of_lists((*LABEL_COLUMNS, *Signature._fields), rows)


def _training(project: Project) -> bytes:
    verdicts, records = _labels(project)
    return write_training(verdicts, {ref: record.values for ref, record in records.items()})


LABELS_EXPORT = Export("labels", "The verified labels, with who decided and when.", _table)
TRAINING_EXPORT = Export(
    "training", "The same labels, as dedupe's training file.", _training, formats=("json",)
)
