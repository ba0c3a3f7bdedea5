import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.html import strip_tags

from mastering.jobs import runner
from mastering.jobs.models import Job, Kind, State
from mastering.jobs.runner import run_job
from mastering.jobs.services import start_job
from mastering.jobs.sweeper import MOST_ATTEMPTS, sweep
from mastering.projects.cancelling import cancel_check
from mastering.projects.models import Project
from tests.app.people import run_jobs


@pytest.fixture
def job_doing(manager, monkeypatch):
    run_jobs()  # registers the real kinds first, so that they do not replace this one

    def start(work):
        monkeypatch.setitem(runner._work_by_kind, Kind.ESTIMATE, work)
        return start_job(manager.member, Kind.ESTIMATE)

    return start


def elsewhere(action):
    """On another connection, as the web server would."""

    def act():
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(act).result()


def write_something(job, progress):
    return {"id": Project.objects.create(name="written").pk}


def writes():
    return Project.objects.filter(name="written").count()


def reloaded(job):
    return Job.objects.get(pk=job.pk)


def go_silent(job, **fields):
    long_ago = timezone.now() - timedelta(minutes=5)
    Job.objects.filter(pk=job.pk).update(state=State.RUNNING, heartbeat_at=long_ago, **fields)


def test_a_message_delivered_twice_runs_its_job_once(job_doing):
    job = job_doing(write_something)
    run_job(job.pk)
    run_job(job.pk)
    assert (writes(), reloaded(job).state) == (1, State.SUCCEEDED)


def test_a_projects_jobs_wait_their_turn(job_doing):
    first, second = job_doing(write_something), job_doing(write_something)
    run_job(second.pk)
    assert reloaded(second).state == State.QUEUED
    run_job(first.pk)
    run_job(second.pk)
    assert writes() == 2


def test_stage_and_progress_show_while_the_job_runs(job_doing, manager):
    def work(job, progress):
        progress("Halfway there", 0.5)
        for _ in range(600):
            if 'value="0.500"' in (page := elsewhere(lambda: manager.page(f"jobs/{job.pk}/").text)):
                break
            time.sleep(0.05)
        return {"page": page}

    job = job_doing(work)
    run_job(job.pk)
    assert "Halfway there" in reloaded(job).result["page"]


@pytest.mark.parametrize("reports_progress", [True, False])
def test_cancel_stops_a_running_job_and_undoes_its_writes(job_doing, manager, reports_progress):
    def work(job, progress):
        write_something(job, progress)
        elsewhere(lambda: manager.api.post(f"/api/v1/jobs/{job.pk}/cancel/"))
        for _ in range(600):
            progress("Working", 0.5) if reports_progress else cancel_check.get()()
            time.sleep(0.05)
        pytest.fail("The job was not stopped")

    job = job_doing(work)
    run_job(job.pk)
    assert (writes(), reloaded(job).state) == (0, State.CANCELLED)
    assert "was cancelled" in manager.page("blocking/").text


def test_a_job_cancelled_at_its_last_moment_does_not_commit(job_doing, manager):
    def work(job, progress):
        elsewhere(lambda: manager.page(f"jobs/{job.pk}/cancel/", {}))
        return write_something(job, progress)

    job = job_doing(work)
    run_job(job.pk)
    assert (writes(), reloaded(job).state) == (0, State.CANCELLED)


def test_cancelling_a_finished_job_leaves_it_succeeded(manager):
    job = manager.upload("p", "name\nAnn\n")
    assert manager.api.post(f"/api/v1/jobs/{job['id']}/cancel/").json() == job


def test_a_crash_fails_the_job_and_undoes_its_writes(job_doing):
    job = job_doing(lambda job, progress: write_something(job, progress)["missing"])
    run_job(job.pk)
    assert (writes(), reloaded(job).state) == (0, State.FAILED)
    assert "unexpected KeyError" in reloaded(job).error


def test_the_job_of_a_dead_worker_starts_again(job_doing):
    job = job_doing(write_something)
    go_silent(job, attempt=1)
    sweep()
    run_jobs()
    assert (writes(), reloaded(job).attempt) == (1, 2)


def test_a_job_that_keeps_killing_its_worker_fails(job_doing):
    job = job_doing(write_something)
    go_silent(job, attempt=MOST_ATTEMPTS)
    sweep()
    assert reloaded(job).state == State.FAILED


def test_the_sweeper_leaves_a_living_job_alone(job_doing):
    job = job_doing(lambda job, progress: {"swept": elsewhere(sweep)})
    run_job(job.pk)
    assert (reloaded(job).state, reloaded(job).attempt) == (State.SUCCEEDED, 1)


@pytest.mark.parametrize("page", ["publish/", "overview/"])
def test_a_job_that_ends_while_a_page_is_read_shows_on_it(manager, with_clusters, page):
    manager.call("post", "publications/")
    waiting = [run_jobs]

    def end_it_before_the_jobs_are_read(execute, sql, *rest):
        if waiting and sql.startswith('SELECT "jobs_job"."id"'):
            waiting.pop()()
        return execute(sql, *rest)

    def words():
        return strip_tags(manager.page(page).text).split()

    with connection.execute_wrapper(end_it_before_the_jobs_are_read):
        meanwhile = words()

    assert not waiting
    assert meanwhile == words()
