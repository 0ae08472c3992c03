"""The product's settings, pointed away from the user's own library."""

import atexit
import os
import shutil
import tempfile

os.environ["TESSERA_HOME"] = tempfile.mkdtemp(prefix="tessera-")
atexit.register(shutil.rmtree, os.environ["TESSERA_HOME"], ignore_errors=True)
for name in ("TESSERA_DATABASE_URL", "TESSERA_REDIS_URL", "TESSERA_PUBLIC_URL"):
    os.environ.pop(name, None)

# TESSERA_TEST_PRODUCTION=1 runs the same tests on a PostgreSQL and a Redis that they start.
PRODUCTION = bool(os.environ.get("TESSERA_TEST_PRODUCTION"))
if PRODUCTION:  # No server has this port; the fixture that starts one puts in its own.
    os.environ["TESSERA_DATABASE_URL"] = "postgres://tessera@127.0.0.1:1/tessera"

from cbir_site.settings import *  # noqa: E402, F403

os.environ.pop("TESSERA_DATABASE_URL", None)

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
