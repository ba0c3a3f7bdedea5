import time
import zipfile

from django.db import connection

from mastering.site import backup


def test_a_restore_outlasts_a_managed_postgress_limit_on_idle_transactions(tmp_path, monkeypatch):
    with zipfile.ZipFile(file := tmp_path / "backup.zip", "w") as archive:
        empty = '{"format": 1, "migrations": [], "tables": {}, "sequences": {}}'
        archive.writestr(backup._MANIFEST, empty)
    monkeypatch.setattr(backup, "_read_tables", lambda *_: None)
    monkeypatch.setattr(backup, "_read_files", lambda _: time.sleep(1))
    with connection.cursor() as cursor, monkeypatch.context() as as_if_empty:
        as_if_empty.setattr(connection.introspection, "table_names", list)
        cursor.execute("SET idle_in_transaction_session_timeout = '500ms'")
        backup.restore(file)
        assert cursor.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("500ms",)
    connection.close()
