"""Connectors read and write the databases and buckets in which people keep their data."""

from importlib import import_module

from mastering.engine.core.errors import InputError
from mastering.sources.connectors.addresses import allowed_address
from mastering.sources.connectors.base import Connector


def connector_for(url: str) -> Connector:
    """Refuses an address that the administrator does not allow. Nothing is connected yet."""
    address = allowed_address(url)
    module, name = address.driver.connector.split(".")
    try:
        # Only now, since most processes never need SQLAlchemy, and some drivers are extras.
        connector: type[Connector] = getattr(import_module(f"{__name__}.{module}"), name)
        return connector(address)
    except ImportError as error:
        extra = address.driver.extra
        wanted = f"the extra samewise[{extra}]" if extra else "its SQLAlchemy driver"
        raise InputError(
            f"For {address.scheme}:// an administrator must install {wanted}."
        ) from error
