import getpass
import os
import socket
import sys
import time
import webbrowser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from cbir_site import sign_in
from cbir_site.listening import Endpoint, add_endpoint_arguments
from retrieval.concepts.demo import add_demo
from retrieval.library import address, indexing
from retrieval.library.backbone import fetch_model
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError
from retrieval.library.folders import add_folder
from retrieval.library.supervisor import Supervisor


class Command(TesseraCommand):
    help = "Run the site and its workers, and index the folders given."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folders", nargs="*", metavar="FOLDER")
        parser.add_argument("--demo", action="store_true", help="add 200 generated landscapes")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")
        add_endpoint_arguments(parser)

    def run(self, **options: Any) -> None:
        with Endpoint(options["host"], options["port"]).listen() as trial:
            endpoint = Endpoint(options["host"], trial.getsockname()[1])
        self.warn_of_set_up()
        for folder in options["folders"]:
            add_folder(folder)
        self._say("Getting ready. The first start downloads the vision model (88 MB).")
        fetch_model()
        indexing.begin()
        if options["demo"]:
            add_demo()
        address.remember(endpoint.url)
        server = ["serve", "--supervised", "--host", endpoint.host, "--port", str(endpoint.port)]
        try:
            with Supervisor(settings.WORKERS, [server]) as supervisor:
                _wait_until_listening(endpoint, supervisor)
                self._welcome(endpoint, open_browser=not options["no_browser"])
                supervisor.run_forever(indexing.Upkeep())
        except KeyboardInterrupt:
            self._say("\nStopped. The next start carries on from here.")

    def _welcome(self, endpoint: Endpoint, open_browser: bool) -> None:
        link = sign_in.link_for(sign_in.owner())
        tunnel = f"{endpoint.port}:{endpoint.name}:{endpoint.port}"
        self._say(
            f"\nTessera is running. This link signs you in, for the next 15 minutes:\n\n"
            f"    {link}\n\n"
            f"From another computer, first run:  ssh -L {tunnel} "
            f"{getpass.getuser()}@{socket.gethostname()}\n"
            f"Its data is in {settings.HOME}. `login_link` prints a new link. Ctrl-C stops it."
        )
        has_desktop = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if open_browser and has_desktop:  # Without one, a text browser would take the terminal.
            webbrowser.open(link)

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _wait_until_listening(endpoint: Endpoint, supervisor: Supervisor) -> None:
    while supervisor.others[0].alive:
        try:
            socket.create_connection((endpoint.host, endpoint.port), timeout=1).close()
            return
        except OSError:
            time.sleep(0.05)
    raise LibraryError("The web server did not start; its message is above.")
