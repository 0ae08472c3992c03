"""A script: `untouched.py FOLDER TIME` names the files in FOLDER's folders unchanged since TIME.

It has a process of its own to run beside other work, and imports little to start at once.
"""

import os
import sys


def names(folder: str, since: float) -> list[str]:
    found = []
    for shelf in os.scandir(folder):
        if shelf.is_dir():
            os.chdir(shelf)  # Or every `stat` would follow the path from the top.
            files = (entry for entry in os.scandir() if entry.name[0] != ".")  # Drafts come and go.
            found += [entry.name for entry in files if entry.stat().st_ctime < since]
    return found


if __name__ == "__main__":
    sys.stdout.buffer.write(os.fsencode("\0".join(names(sys.argv[1], float(sys.argv[2])))))
