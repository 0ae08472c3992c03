"""Photos that arrive through the browser or the API."""

import hashlib
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from retrieval.library.errors import LibraryError
from retrieval.library.extraction import enqueue_files
from retrieval.library.folders import own_folder
from retrieval.library.models import File, Folder
from retrieval.library.paths import write_atomically
from retrieval.library.scanning import note_files
from retrieval.vision.formats import PHOTO_SUFFIXES


def store_upload(upload: UploadedFile) -> File:
    """Keep the file under its own name and queue it. The same file twice is kept once."""
    name = Path(upload.name or "")  # Django has already dropped any folders from it.
    if name.suffix.lower() not in PHOTO_SUFFIXES:
        raise LibraryError(f"{name} is not a kind of photo that Tessera reads.")
    if (upload.size or 0) > settings.MAX_UPLOAD_BYTES:
        raise LibraryError(f"{name} is larger than {settings.MAX_UPLOAD_BYTES // 10**6} MB.")
    content = upload.read()
    folder = own_folder(Folder.Kind.UPLOADS)
    stem = name.stem.lstrip(".").encode()[:200].decode(errors="ignore") or "photo"
    path = Path(folder.path, hashlib.sha256(content).hexdigest()[:16], stem + name.suffix)
    known = File.objects.filter(path=path).exclude(status=File.Status.MISSING).exists()
    if not (known and path.exists() and path.read_bytes() == content):
        write_atomically(path, content, only_copy=True)
        note_files(folder, {str(path): (len(content), path.stat().st_mtime_ns)})
    file = File.objects.get(path=path)
    if file.status == File.Status.PENDING:
        enqueue_files([file.pk])
    return file
