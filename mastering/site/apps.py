from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "mastering.site"

    def ready(self) -> None:
        from mastering.site.celery import app

        app.set_default()  # the other apps send tasks through whichever Celery app is the default
