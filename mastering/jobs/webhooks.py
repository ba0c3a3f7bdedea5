"""Tells another system of publications and failures, signed as Standard Webhooks describes."""

import hmac
import json
import secrets
from base64 import b64decode, b64encode
from datetime import timedelta
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote

import requests
import urllib3
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from requests.auth import HTTPBasicAuth

from mastering.engine.core.errors import InputError
from mastering.engine.core.threads import in_threads
from mastering.jobs.models import Delivery, Webhook
from mastering.jobs.secrets import seal, unseal
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit

RETRY_MINUTES = (1, 5, 30, 120, 480)
_TIMEOUT_SECONDS = 20
_AT_ONCE = 16
_PREFIX = "whsec_"


@transaction.atomic
def set_webhook(manager: Member, url: str) -> str:
    """Returns its new secret, which is never shown again. No address removes the webhook."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    audit(manager, "webhook set" if url else "webhook removed")
    if not url:
        Webhook.objects.filter(project=manager.project).delete()
        return ""
    _check_allowed(url)
    secret = _PREFIX + b64encode(secrets.token_bytes(32)).decode()
    given = {"sealed_url": seal(url), "sealed_secret": seal(secret)}
    Webhook.objects.update_or_create(project=manager.project, defaults=given)
    return secret


def address_of(webhook: Webhook | None) -> str:
    """Gives the address. It is empty if the secret key has changed, and must be saved again."""
    try:
        return unseal(webhook.sealed_url) if webhook else ""
    except InputError:
        return ""


def announce(project_id: int, event: str, **details: object) -> None:
    """Queues a webhook in the caller's transaction, so only what happened is announced."""
    if webhook := Webhook.objects.filter(project=project_id).first():
        payload = {"type": event, "project": project_id, **details}
        Delivery.objects.create(webhook=webhook, payload=payload, due_at=timezone.now())


def deliver_due() -> None:
    """Sends to several targets at once, so that a slow one does not hold up the others."""
    due = Delivery.objects.filter(due_at__lte=timezone.now()).select_related("webhook")
    # One for each target at a time keeps a project's announcements in order.
    while claimed := [*filter(_claim, due.order_by("webhook", "pk").distinct("webhook"))]:
        for delivery, outcome in zip(claimed, in_threads(_send, claimed, _AT_ONCE), strict=True):
            retry_at = None
            if delivery.due_at and outcome.retry_after is not None:
                retry_at = max(delivery.due_at, timezone.now() + outcome.retry_after)
            Delivery.objects.filter(pk=delivery.pk).update(outcome=outcome.text, due_at=retry_at)


def _claim(delivery: Delivery) -> bool:
    """Claims a delivery, and sets the next try in case this process dies."""
    waits = RETRY_MINUTES[delivery.attempts :]
    delivery.due_at = timezone.now() + timedelta(minutes=waits[0]) if waits else None
    unclaimed = Delivery.objects.filter(pk=delivery.pk, attempts=delivery.attempts)
    return bool(unclaimed.update(attempts=delivery.attempts + 1, due_at=delivery.due_at))


class _Outcome(NamedTuple):
    text: str
    retry_after: timedelta | None = timedelta()
    """This is the least wait before another try, or None if there is to be no other."""


def _send(delivery: Delivery) -> _Outcome:
    body = json.dumps(delivery.payload)
    try:
        _check_allowed(address := unseal(delivery.webhook.sealed_url))
        url = urllib3.util.parse_url(address)
        user, _, password = (unquote(each) for each in (url.auth or "").partition(":"))
        response = requests.post(
            url._replace(auth=None).url,
            body,
            headers=_headers(delivery, body),
            auth=HTTPBasicAuth(user.encode(), password.encode()) if url.auth else None,
            timeout=_TIMEOUT_SECONDS,
            allow_redirects=False,
            stream=True,
        )
        response.close()
    except InputError as refusal:
        return _Outcome(str(refusal))
    except requests.RequestException:
        return _Outcome("The target could not be reached.")
    if 200 <= response.status_code < 300:
        return _Outcome("Delivered.", None)
    return _Outcome(f"The target answered {response.status_code}.", _wait_asked_by(response))


def _headers(delivery: Delivery, body: str) -> dict[str, str]:
    # With the time in it, since a restored backup gives out the same row numbers again.
    name = f"msg_{delivery.created_at:%Y%m%d%H%M%S%f}_{delivery.pk}"
    now = int(timezone.now().timestamp())
    key = b64decode(unseal(delivery.webhook.sealed_secret).removeprefix(_PREFIX))
    signature = b64encode(hmac.digest(key, f"{name}.{now}.{body}".encode(), "sha256")).decode()
    return {
        "Content-Type": "application/json",
        "webhook-id": name,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{signature}",
    }


def _wait_asked_by(response: requests.Response) -> timedelta | None:
    if response.status_code == HTTPStatus.GONE:
        return None
    try:
        seconds = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        seconds = 0
    return timedelta(seconds=min(seconds, 60 * RETRY_MINUTES[-1]))


def _check_allowed(url: str) -> None:
    if not any(_is_under(url, target) for target in settings.WEBHOOK_TARGETS):
        raise InputError(
            "The address is not an allowed target. "
            "An administrator can add it to SAMEWISE_WEBHOOK_TARGETS."
        )


def _is_under(url: str, target: str) -> bool:
    """Tells whether a URL is under an allowed one.

    The library that sends parses both, and takes out dot segments.
    """
    try:
        ours, allowed = map(urllib3.util.parse_url, (url, target))
    except urllib3.exceptions.LocationParseError:
        return False
    path, start = (f"{(each.path or '').rstrip('/')}/" for each in (ours, allowed))
    is_plain = ours.scheme in ("http", "https") and "%" not in path and "\0" not in url
    is_same_server = (ours.scheme, ours.netloc) == (allowed.scheme, allowed.netloc)
    return is_plain and is_same_server and path.startswith(start)
