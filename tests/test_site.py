from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mastering.engine.core.errors import InputError
from mastering.projects import sql
from mastering.site import environment
from mastering.site.proxies import behind


@pytest.mark.parametrize("typed", ["a/b#c?d@e", "a%2Fb%23c%3Fd%40e"])
def test_a_password_in_an_address_may_be_typed_as_it_is(monkeypatch, typed):
    monkeypatch.setenv("MAIL", f"smtp://ann@example.com:{typed}@mail.example:2525/")
    url = environment.url("MAIL", "smtp")
    assert (unquote(url.username), unquote(url.password)) == ("ann@example.com", "a/b#c?d@e")
    assert (url.hostname, url.port) == ("mail.example", 2525)


@pytest.mark.parametrize(
    ("trusted", "peer", "is_believed"),
    [
        ("10.0.0.0/8, ::1", "10.1.2.3", True),
        ("10.0.0.0/8", "::ffff:10.1.2.3", True),
        ("10.0.0.0/8", "192.0.2.9", False),
        ("*", "2001:db8::1", True),
        ("", "127.0.0.1", False),
    ],
)
def test_only_a_trusted_proxy_is_believed(monkeypatch, trusted, peer, is_believed):
    monkeypatch.setenv("PROXY", trusted)
    app = behind(environment.networks("PROXY", ""), lambda request, _: request["REMOTE_ADDR"])
    seen = app({"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": "192.0.2.1"}, None)
    assert seen == ("192.0.2.1" if is_believed else peer)


def test_a_proxy_that_is_no_address_is_refused():
    with pytest.raises(InputError, match="PROXY must list addresses"):
        environment.networks("PROXY", "nginx")


def test_a_path_is_no_pattern_and_only_abandoned_spills_are_removed(settings, tmp_path):
    settings.HOME = tmp_path
    sql._database.cache_clear()
    for name in ("h1", "h[1]"):
        (tmp_path / name).mkdir()
        pq.write_table(pa.table({"name": [name]}), tmp_path / name / "t.parquet")
    assert sql.query("FROM t", t=tmp_path / "h[1]/t.parquet") == [("h[1]",)]

    ((ours,),) = sql.query("SELECT current_setting('temp_directory')")
    for folder in (tmp_path / ours, tmp_path / "spills/killed"):
        folder.mkdir()
        folder.with_suffix(".lock").touch()
    sql.remove_abandoned_spills()
    assert [str(each) for each in tmp_path.glob("spills/*") if each.is_dir()] == [ours]
