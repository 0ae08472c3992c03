"""The product's settings, pointed away from the user's own library."""

import atexit
import os
import shutil
import tempfile

os.environ["TESSERA_HOME"] = tempfile.mkdtemp(prefix="tessera-")
atexit.register(shutil.rmtree, os.environ["TESSERA_HOME"], ignore_errors=True)
for name in ("TESSERA_DATABASE_URL", "TESSERA_REDIS_URL", "TESSERA_PUBLIC_URL"):
    os.environ.pop(name, None)

from cbir_site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
