from collections.abc import Callable

from django import forms

from retrieval.library.errors import LibraryError
from retrieval.library.folders import add_folder, relocate
from retrieval.library.jobs import explain
from retrieval.library.models import Folder


class FolderForm(forms.Form):
    """For owners only: this is the one path from a request that names a place on the server."""

    path = forms.CharField(
        label="A folder on the server",
        max_length=4096,
        widget=forms.TextInput({"placeholder": "~/Pictures", "spellcheck": "false"}),
    )

    def clean_path(self) -> str:
        path = self.cleaned_data["path"]
        if not path.startswith(("/", "~")):
            raise forms.ValidationError("Give the whole path, beginning with / or ~.")
        return path

    def add(self) -> Folder | None:
        """The folder, now queued for a scan; or None, with the reason at the field."""
        return self._apply(add_folder)

    def relocate(self, folder: Folder) -> Folder | None:
        return self._apply(lambda path: relocate(folder, path))

    def _apply(self, change: Callable[[str], Folder]) -> Folder | None:
        try:
            return change(self.cleaned_data["path"]) if self.is_valid() else None
        except (LibraryError, OSError) as error:
            self.add_error("path", explain(error))
            return None
