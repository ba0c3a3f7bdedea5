"""Runs `samewise link`, which finds each row of a file in a reference list."""

from contextlib import suppress
from pathlib import Path

from mastering.engine.core.errors import InputError
from mastering.engine.core.writing import Rows
from mastering.engine.linking.question_files import ANSWER, questions_table
from mastering.site.link_inputs import LinkOptions, read_link_inputs, read_plain_table
from mastering.site.resolve_folder import EARLIER, drafts_in, refuse_overwriting
from mastering.site.resolve_outputs import StagePrinter, report_reading, say


def link_files(
    file: Path, to: Path, out: Path, options: LinkOptions, questions: int, *, has_workbook: bool
) -> None:
    if _has_answers(out / "questions.csv"):
        raise InputError(
            f"{out / 'questions.csv'} has answers, and new questions would take its place. "
            "Give it another name, and pass that to --labels."
        )
    refuse_overwriting(out, [file, to, *options.labels])
    with drafts_in(out) as drafts:
        inputs, progress = read_link_inputs(file, to, options), StagePrinter()
        report_reading({str(file): inputs.file, str(to): inputs.listed}, drafts)
        links, rows = inputs.run(progress), inputs.file.table.values

        progress("Writing", 0)
        drafts.write("links.csv", Rows.of_table(links.table(rows)))
        asked = questions_table(links.questions(questions), inputs.paired)
        drafts.write("questions.csv", Rows.of_table(asked))
        try:
            if has_workbook:
                drafts.write_workbook("links.xlsx", links.sheets(rows))
        except InputError as error:
            say(f"There is no links.xlsx. {error}")
        if left_over := drafts.deliver():
            say(f"Moved an earlier run's {', '.join(left_over)} to {out / EARLIER}")
        say(*inputs.notes(links), f"Written to {out}")


def _has_answers(path: Path) -> bool:
    with suppress(InputError, FileNotFoundError, KeyError):
        return bool(read_plain_table(path)[ANSWER].drop_null())
    return False
