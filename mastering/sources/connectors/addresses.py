"""An address is parsed here, once, and drivers get only the parts that were checked."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from django.conf import settings

from mastering.engine.core.errors import InputError, quoted
from mastering.sources.folders import allowed_path


@dataclass(frozen=True)
class Driver:
    """Says what an address of one kind looks like, and the connector that serves it."""

    connector: str
    """This names a module of the package, and a class in it."""
    form: str
    port: int | None = None
    required: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    """Each has a pattern for its value. Any other option could name a host, or a local file."""
    extra: str = ""
    is_file: bool = False


_SERVER = "user:password@host:port/name"
_POSTGRES = Driver(
    "postgres.Postgres",
    _SERVER,
    5432,
    ("user",),
    {"sslmode": ".+", "channel_binding": ".+", "sslrootcert": "system"},
)
_MYSQL = Driver(
    "mysql.MySql",
    _SERVER,
    3306,
    ("user",),
    {"ssl-mode": "DISABLED|PREFERRED|REQUIRED|VERIFY_IDENTITY"},
    extra="mysql",
)
_BUCKET, _KEYS = "key:secret@host:port/bucket", ("user", "password", "name")
_DRIVERS = {
    "postgresql": _POSTGRES,
    "postgres": _POSTGRES,
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "mssql": Driver(
        "sql_server.SqlServer",
        _SERVER,
        1433,
        ("user", "password"),
        {"encryption": "off|request|require"},
        extra="mssql",
    ),
    "sqlite": Driver("sqlite_file.SqliteFile", "/folder/file", is_file=True),
    "duckdb": Driver("duckdb_file.DuckDbFile", "/folder/file", is_file=True),
    "s3": Driver("bucket.Bucket", _BUCKET, 443, _KEYS, {"region": ".+"}, extra="s3"),
    "s3+http": Driver("bucket.Bucket", _BUCKET, 80, _KEYS, {"region": ".+"}, extra="s3"),
}
# libpq takes the parts of an address as options too.
_LIBPQ_PARTS = {x: x for x in ("host", "port", "user", "password")} | {"dbname": "name"}


@dataclass(frozen=True)
class Address:
    scheme: str
    driver: Driver
    name: str
    """This is the name of a database or a bucket, or the path of a file."""
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)


def allowed_places() -> list[str]:
    """Lists the hosts and folders that an address may name."""
    return [*settings.DATABASE_HOSTS, *settings.DATABASE_FOLDERS]


def allowed_address(url: str) -> Address:
    """Parses an address, or refuses it with a message that does not repeat its password."""
    scheme, _, rest = url.partition("://")
    drivers = _added_drivers() | _DRIVERS
    if not (driver := drivers.get(scheme)):
        raise InputError(
            f"An address starts with one of {', '.join(f'{x}://' for x in sorted(drivers))}. "
            "An administrator can add another to SAMEWISE_DATABASE_DRIVERS."
        )
    try:
        if driver.is_file:
            return _file_address(scheme, driver, rest)
        address = _server_address(scheme, driver, rest)
    except ValueError:
        options = [x if y == ".+" else f"{x}={y}" for x, y in driver.options.items()]
        more = f" After a ? it may have {', '.join(options)}, and no more." if options else ""
        raise InputError(f"Write the address as {scheme}://{driver.form}.{more}") from None
    _check_host(address)
    return address


def _added_drivers() -> dict[str, Driver]:
    """The administrator writes each with the options that it may have: snowflake?warehouse&role."""
    listed = (re.split("[?&]", each) for each in settings.DATABASE_DRIVERS)
    return {
        scheme: Driver("database.Database", _SERVER, options=dict.fromkeys(options, ".+"))
        for scheme, *options in listed
    }


def _file_address(scheme: str, driver: Driver, path: str) -> Address:
    if not path.startswith("/") or "?" in path:
        raise ValueError
    within = settings.DATABASE_FOLDERS
    real = allowed_path(Path("/", path.lstrip("/")), within, "SAMEWISE_DATABASE_FOLDERS")
    return Address(scheme, driver, str(real))


def _server_address(scheme: str, driver: Driver, rest: str) -> Address:
    # People paste a password or a secret key as it is, with any /, # or @ in it.
    url = urlsplit("//" + re.sub(r"^.*(?=@)", lambda login: quote(login[0], safe=":%"), rest))
    written = {"host": url.hostname, "user": url.username, "password": url.password}
    parts = {x: unquote(y or "") for x, y in (written | {"name": url.path.strip("/")}).items()}
    parts["port"] = str(url.port or driver.port or "")
    options = dict(parse_qsl(url.query, keep_blank_values=True))
    if driver is _POSTGRES:
        parts |= {part: options.pop(x) for x, part in _LIBPQ_PARTS.items() if x in options}
    if (
        not all(parts[x] for x in ("host", *driver.required))
        or not all(re.fullmatch(driver.options.get(x, "(?!)"), y) for x, y in options.items())
        or not "".join([*parts.values(), *options.values()]).isprintable()
        or " " in url.path
    ):
        raise ValueError
    port = int(parts["port"]) if parts["port"] else None
    name, host, user, password = (parts[x] for x in ("name", "host", "user", "password"))
    return Address(scheme, driver, name, host, port, user, password, options)


def _check_host(address: Address) -> None:
    """A host that is listed without a port is allowed for Postgres's, and for no port at all."""
    host = f"[{address.host}]" if ":" in address.host else address.host
    wanted = f"{host}:{address.port}" if address.port else host
    spellings = {wanted, host} if address.port == _POSTGRES.port else {wanted}
    listed = {x if x.startswith("/") else x.lower() for x in settings.DATABASE_HOSTS}
    if not listed & spellings:
        raise InputError(
            f"The host {quoted(wanted, 200)} is not allowed. "
            "An administrator can add it to SAMEWISE_DATABASE_HOSTS."
        )
