"""With this folder on PYTHONPATH, opening `crash.jpg` or `hang.jpg` acts like a bad decoder."""

import ctypes
import os
import signal
import sys


def _on_open(event, arguments):
    name = str(arguments[0]) if event == "open" else ""
    if name.endswith("/crash.jpg"):
        os.kill(os.getpid(), signal.SIGKILL)
    elif name.endswith("/hang.jpg"):
        ctypes.PyDLL(None).sleep(600)  # In C, and without giving up the GIL.


sys.addaudithook(_on_open)
