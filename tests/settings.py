from mastering.site.settings import *  # noqa: F403

SECRET_KEY = "only for tests"
OUTSIDE_BROKER_URL = (
    "memory://"  # tests of the apps run jobs themselves; journeys have real workers
)
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
