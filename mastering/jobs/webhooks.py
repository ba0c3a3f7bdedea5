"""Tells another system of publications and failures, signed as Standard Webhooks describes."""

import hmac
import json
import secrets
from base64 import b64decode, b64encode
from datetime import timedelta

import urllib3
from celery import shared_task
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from mastering.engine.core.errors import InputError, quoted
from mastering.jobs.models import Delivery, Webhook
from mastering.jobs.secrets import seal, unseal
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit

RETRY_MINUTES = (1, 5, 30, 120, 480)
_TIMEOUT_SECONDS = 10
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
    given = {"url": url, "sealed_secret": seal(secret)}
    Webhook.objects.update_or_create(project=manager.project, defaults=given)
    return secret


def announce(project_id: int, event: str, **details: object) -> None:
    """In the caller's transaction, so that only what happened is announced."""
    if webhook := Webhook.objects.filter(project=project_id).first():
        payload = {"type": event, "project": project_id, **details}
        Delivery.objects.create(webhook=webhook, payload=payload, due_at=timezone.now())
        transaction.on_commit(deliver_due.delay, robust=True)


@shared_task(name="samewise.deliver_due")
def deliver_due() -> None:
    due = Delivery.objects.filter(due_at__lte=timezone.now()).select_related("webhook")
    for delivery in due.order_by("pk"):
        # The claim also sets the next try, in case this worker dies.
        waits = RETRY_MINUTES[delivery.attempts :]
        retry_at = timezone.now() + timedelta(minutes=waits[0]) if waits else None
        row = Delivery.objects.filter(pk=delivery.pk)
        if row.filter(attempts=delivery.attempts).update(
            attempts=delivery.attempts + 1, due_at=retry_at
        ):
            fault = _send(delivery)
            row.update(outcome=fault or "Delivered.", due_at=retry_at if fault else None)


def _send(delivery: Delivery) -> str:
    """Returns what went wrong, if anything."""
    body, name, now = json.dumps(delivery.payload), delivery.pk, int(timezone.now().timestamp())
    try:
        _check_allowed(delivery.webhook.url)
        key = b64decode(unseal(delivery.webhook.sealed_secret).removeprefix(_PREFIX))
        signature = b64encode(hmac.digest(key, f"{name}.{now}.{body}".encode(), "sha256")).decode()
        headers = {
            "Content-Type": "application/json",
            "webhook-id": str(name),
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{signature}",
        }
        with urllib3.PoolManager(retries=False, timeout=_TIMEOUT_SECONDS) as pool:
            response = pool.request(
                "POST", delivery.webhook.url, body, headers=headers, preload_content=False
            )
            response.close()
    except InputError as refusal:
        return str(refusal)
    except urllib3.exceptions.HTTPError:
        return "The target could not be reached."
    return "" if 200 <= response.status < 300 else f"The target answered {response.status}."


def _check_allowed(url: str) -> None:
    if not any(_is_under(url, target) for target in settings.WEBHOOK_TARGETS):
        raise InputError(
            f"{quoted(url)} is not an allowed target. "
            "An administrator can add it to SAMEWISE_WEBHOOK_TARGETS."
        )


def _is_under(url: str, target: str) -> bool:
    """Parsed by the library that sends, which also takes out dot segments."""
    try:
        ours, allowed = map(urllib3.util.parse_url, (url, target))
    except urllib3.exceptions.LocationParseError:
        return False
    path, start = (f"{(each.path or '').rstrip('/')}/" for each in (ours, allowed))
    is_plain = ours.scheme in ("http", "https") and "%" not in path and "\0" not in url
    return is_plain and ours[:4] == allowed[:4] and path.startswith(start)
