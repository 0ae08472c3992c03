"""System checks of where the home lies."""

import os
import re
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core import checks
from django.db import connection

MOUNT_TABLE = Path("/proc/self/mounts")

_NETWORK = re.compile(
    r"nfs4?|cifs|smb3|smbfs|9p|afs|ceph|lustre|glusterfs|davfs|vboxsf"
    r"|fuse\.(sshfs|rclone|glusterfs|ceph-fuse|s3fs|gcsfuse|gvfsd-fuse)"
)


def check_home(**_: Any) -> list[checks.CheckMessage]:
    found: list[checks.CheckMessage] = []
    if connection.vendor == "sqlite" and _NETWORK.fullmatch(kind := _file_system(settings.HOME)):
        found.append(
            checks.Warning(
                f"The home {settings.HOME} is on a network file system ({kind}), "
                "where SQLite can corrupt its database.",
                hint="Set TESSERA_HOME to a local folder, or use PostgreSQL. "
                "The photos themselves can stay on the network.",
                id="library.W001",
            )
        )
    if settings.HOME.stat().st_mode & 0o077:
        found.append(
            checks.Warning(
                f"Other users of this machine can read the home {settings.HOME}.",
                hint="Let the user who runs Tessera own it, on a file system that has modes.",
                id="library.W002",
            )
        )
    return found


def _file_system(path: Path) -> str:
    """The type of the innermost mount that holds the path, where the system tells."""
    kinds = {}
    for line in MOUNT_TABLE.read_bytes().splitlines() if MOUNT_TABLE.exists() else ():
        _, escaped, kind, *_ = line.split()
        point = re.sub(rb"\\([0-7]{3})", lambda match: bytes([int(match[1], 8)]), escaped)
        kinds[Path(os.fsdecode(point))] = kind.decode()
    return next((kinds[folder] for folder in (path, *path.parents) if folder in kinds), "")
