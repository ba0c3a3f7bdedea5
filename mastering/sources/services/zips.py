"""A zip of several files becomes an upload for each."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.db import transaction

from mastering.engine.reading.archives import is_zip_of_files, unpack
from mastering.engine.reading.files import source_name
from mastering.projects.models import Member
from mastering.sources.models import MAX_NAME_CHARACTERS, Upload
from mastering.sources.services.uploads import add_upload, delete_upload


@transaction.atomic
def add_uploads(manager: Member, file: "File[bytes]") -> list[Upload]:
    """Adds the file, or each file in it if it is a zip, named after the file."""
    upload = _add(manager, file, file.name or "")
    try:
        if not is_zip_of_files(upload.path):
            return [upload]
        with TemporaryDirectory(dir=upload.path.parent) as folder:
            added = [_add_path(manager, path) for path in unpack(upload.path, Path(folder))]
    except BaseException:
        upload.path.unlink()
        raise
    delete_upload(upload)
    return added


def _add_path(manager: Member, path: Path) -> Upload:
    with path.open("rb") as file:
        return _add(manager, File(file), path.name)


def _add(manager: Member, file: "File[bytes]", file_name: str) -> Upload:
    return add_upload(manager, file, source_name(file_name)[:MAX_NAME_CHARACTERS])
