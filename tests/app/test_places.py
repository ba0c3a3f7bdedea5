"""The side bar: five places, of which each member sees their own."""

import re

import pytest

from mastering.workflow.places import PLACES


def side_bar(person, path):
    """Gives the places, the sections of the open one, and the current section."""
    html = person.page(path).text
    side = html.partition('<nav class="side"')[2].partition("</nav>")[0]
    sections = side.partition('class="sections"')[2].partition("</ul>")[0]
    links = re.findall(r"<a [^>]*?( aria-current=\"page\")?>\s*([^<\n]+)", sections)
    current = [title for is_current, title in links if is_current]
    return re.findall(r"<span>(\w+)</span>", side), [title for _, title in links], current


def test_each_role_sees_its_own_places(manager, verifier, curator):
    assert side_bar(manager, "label/")[0] == ["Data", "Match", "Review", "Results", "Settings"]
    assert side_bar(verifier, "label/")[0] == ["Match", "Review", "Results"]
    assert side_bar(curator, "label/") == (["Review", "Results"], ["Questions"], ["Questions"])


@pytest.mark.parametrize("role", ["manager", "verifier", "curator"])
def test_every_link_opens_a_page_that_marks_it(request, manager, with_teams, role):
    person = request.getfixturevalue(role)
    to_visit, visited = {"label/"}, set()
    while to_visit:
        visited.add(path := to_visit.pop())
        page = person.page(path)
        assert page.status_code == 200, path
        side = page.text.partition('<nav class="side"')[2].partition("</nav>")[0]
        assert f'{page.request["PATH_INFO"]}" aria-current="page"' in side, path
        to_visit |= set(re.findall(r'<a [^>]*href="/projects/\d+/([^"]+)"', side)) - visited
    assert len(visited) > (len(PLACES) if role != "curator" else 1)


def test_someone_who_works_alone_sees_no_roles_and_no_queue_of_answers(request, manager):
    assert "Verify answers" not in side_bar(manager, "label/")[1]
    assert "manager, manager" not in manager.page("label/").text
    request.getfixturevalue("curator")
    assert "Verify answers" in side_bar(manager, "label/")[1]
    assert "manager, manager" in manager.page("label/").text


def test_a_project_that_only_matches_a_file_to_a_list_has_no_other_sections(manager):
    manager.link("name\nAda\n", "id,name\nA,Ada\n")
    assert side_bar(manager, "") == (
        ["Data", "Review", "Results", "Settings"],
        ["Matched rows", "OpenRefine and API"],
        ["Matched rows"],
    )
