from typing import Any

from django.db import migrations

from mastering.jobs.secrets import seal, unseal


def seal_addresses(apps: Any, schema_editor: Any) -> None:
    for webhook in apps.get_model("jobs", "Webhook").objects.all():
        webhook.sealed_url = seal(webhook.sealed_url)
        webhook.save()
    # The refusal of a target that was no longer allowed used to repeat its address.
    refused = apps.get_model("jobs", "Delivery").objects.filter(outcome__startswith='"')
    refused.update(outcome="The address is not an allowed target.")


def unseal_addresses(apps: Any, schema_editor: Any) -> None:
    for webhook in apps.get_model("jobs", "Webhook").objects.all():
        webhook.sealed_url = unseal(webhook.sealed_url)
        webhook.save()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0006_merge_lists_and_counts")]

    operations = [
        migrations.RenameField("webhook", "url", "sealed_url"),
        migrations.RunPython(seal_addresses, unseal_addresses),
    ]
