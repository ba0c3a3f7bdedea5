import pytest

from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name that says nothing of the format, as uploads are."""

    def save(content):
        path = tmp_path / "17"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: read_source(saved(content), ReadOptions(**options))
