"""Reads and writes files in S3-compatible storage, only at the given endpoint, with its keys."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO, Any

import pyarrow as pa
from aiobotocore.session import AioSession
from botocore.exceptions import BotoCoreError, ClientError
from s3fs import S3FileSystem

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows, csv_pieces, write_parquet, write_workbook
from mastering.engine.reading.limits import check_file_size
from mastering.sources.connectors.addresses import Address
from mastering.sources.connectors.base import CONNECT_SECONDS, Connector

_OUR_METADATA = {"written-by": "Samewise"}
_PIECE_BYTES = 2**23
# Each of botocore's settings gets a default, and no variable or file to take another value from.
_NOTHING_OF_THE_MACHINE = {
    name: (None, None, default, None)
    for name, default in {
        "profile": None,
        "config_file": os.devnull,
        "credentials_file": os.devnull,
        "defaults_mode": "legacy",  # "auto" asks the metadata address for the region
        "csm_enabled": False,
        "use_fips_endpoint": False,
        "use_dualstack_endpoint": False,
    }.items()
}
_CLIENT = {
    "s3": {"addressing_style": "path"},  # or the bucket's name would become part of the host's
    "proxies": {},
    "connect_timeout": CONNECT_SECONDS,
    "read_timeout": 60,
    "retries": {"max_attempts": 2},
    # Not every store that is compatible with S3 has Amazon's newer checksums.
    "request_checksum_calculation": "when_required",
    "response_checksum_validation": "when_required",
}


def _write_csv(rows: Rows, file: IO[bytes]) -> None:
    file.writelines(csv_pieces(rows))


_WRITERS = {".csv": _write_csv, ".parquet": write_parquet, ".xlsx": write_workbook}


class Bucket(Connector):
    """In a bucket, the query and the table are both the path of a file."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        if not re.fullmatch(r"\w[\w.-]*", address.name, re.ASCII):
            raise InputError("End the address with the bucket. The file's path is given apart.")
        scheme, usual_port = ("https", 443) if address.scheme == "s3" else ("http", 80)
        host = f"[{address.host}]" if ":" in address.host else address.host
        port = "" if address.port == usual_port else f":{address.port}"
        self._endpoint = f"{scheme}://{host}{port}"

    def fetch(self, query: str, path: Path, progress: Progress) -> None:
        with path.open("wb") as copy:
            for piece in self._pieces(query):
                progress(f"Fetched {copy.tell() / 2**20:,.0f} MiB", 0)
                copy.write(piece)

    def check_table_name(self, name: str) -> None:
        if PurePosixPath(name).suffix not in _WRITERS:
            raise InputError("Write the path of a file that ends with .csv, .parquet or .xlsx.")
        self._path(name)

    def replace_table(self, name: str, rows: Rows, progress: Progress) -> int:
        """Uploads a finished file, which the store shows only once it has all of it."""
        written = 0

        def counted() -> Iterator[Sequence[pa.Array]]:
            nonlocal written
            for columns in rows.batches:
                progress("Writing the file", 0.5)
                written += len(columns[0])
                yield columns

        with NamedTemporaryFile() as file:
            _WRITERS[PurePosixPath(name).suffix](Rows(rows.header, counted(), rows.count), file)
            file.flush()
            with self._store(name) as store:
                self._check_is_ours(store, name)
                store.put_file(file.name, self._path(name), Metadata=_OUR_METADATA)
        return written

    def _pieces(self, name: str) -> Iterator[bytes]:
        with self._store(name) as store, store.open(self._path(name), cache_type="none") as file:
            if file.details["type"] != "file":
                raise InputError(f"{quoted(name, 200)} is a folder. Name one file in it.")
            check_file_size(file.size)
            while piece := file.read(_PIECE_BYTES):
                yield piece

    def _check_is_ours(self, store: S3FileSystem, name: str) -> None:
        try:
            metadata = store.metadata(self._path(name))
        except FileNotFoundError:
            return
        if not _OUR_METADATA.items() <= metadata.items():
            raise InputError(
                f"Samewise did not write the file {quoted(name, 200)}. "
                "Choose another name, or delete it."
            )

    def _path(self, name: str) -> str:
        if not name.isprintable() or "?" in name or {"", ".", ".."} & {*name.split("/")}:
            raise InputError("Write the file's path within the bucket, as in exports/crm.csv.")
        return f"{self.address.name}/{name}"

    @contextmanager
    def _store(self, name: str) -> Iterator[S3FileSystem]:
        session = AioSession(_NOTHING_OF_THE_MACHINE)
        session.register("before-send", self._check_endpoint)
        try:
            yield S3FileSystem(
                endpoint_url=self._endpoint,
                key=self.address.user,
                secret=self.address.password,
                session=session,
                client_kwargs={"region_name": self.address.options.get("region", "us-east-1")},
                config_kwargs=_CLIENT,
                skip_instance_cache=True,  # or the keys would stay in this process
            )
        except FileNotFoundError as error:
            bucket, file = quoted(self.address.name), quoted(name, 200)
            raise InputError(f"There is no bucket {bucket}, or no file {file} in it.") from error
        except PermissionError as error:
            raise InputError(f"The storage refused these keys: {error}.") from error
        except (OSError, BotoCoreError, ClientError) as error:
            raise InputError(f"The storage failed: {quoted(str(error), 300)}") from error

    def _check_endpoint(self, request: Any, **_: object) -> None:
        """Refuses another host, which some buckets' names and some answers make botocore choose."""
        if not request.url.startswith(f"{self._endpoint}/"):
            raise InputError(f"That bucket is not at {self._endpoint}. Give its own endpoint.")
