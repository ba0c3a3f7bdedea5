"""Behind nginx, with the configuration that docker/ ships."""

import re
import subprocess
from pathlib import Path

import pytest
import requests

from tests.journeys.server import Server, free_port, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def behind_nginx(tmp_path):
    port = free_port()
    server = Server(tmp_path, SAMEWISE_URL=f"https://localhost:{port}")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*certify.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    site = (Path(__file__).parents[2] / "docker/nginx.conf").read_text()
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
        ":8000", f":{server.port}"
    )
    folders = [f"{x}_temp_path {x};" for x in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ {' '.join(folders)}\n{site.replace('/etc/samewise', str(tmp_path))} }}"
    )
    command = ["/usr/sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with server.start(), subprocess.Popen(command) as nginx:
        wait_for((tmp_path / "nginx.pid").exists)
        yield server
        nginx.terminate()


def test_people_sign_in_over_tls_and_the_deployment_check_is_clean(behind_nginx, tmp_path):
    server, url = behind_nginx, behind_nginx.environment["SAMEWISE_URL"]
    tls = {"verify": tmp_path / "certificate.pem"}
    with requests.Session() as browser:
        form = browser.get(f"{url}/sign-in/", **tls)
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
        typed = {"username": "admin", "password": server.password, "csrfmiddlewaretoken": token}
        page = browser.post(f"{url}/sign-in/", typed, headers={"Origin": url}, **tls)
        assert (page.url, "<h2>Projects</h2>" in page.text) == (f"{url}/", True)
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert [cookie.secure for cookie in browser.cookies] == [True, True]
    assert requests.get(server.url, allow_redirects=False).headers["Location"] == f"{url}/"
    assert server.run("check", "--deploy", "--fail-level", "WARNING").returncode == 0
