import hashlib

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import evaluation.models


def zero_what_is_freed(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Some builds of SQLite would leave the tokens in the file's free pages."""
    if editor.connection.vendor == "sqlite":
        editor.execute("PRAGMA secure_delete = ON")


def hash_tokens(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    rows = apps.get_model("evaluation", "Invitation").objects.using(editor.connection.alias)
    for pk, token in list(rows.values_list("pk", "digest")):
        rows.filter(pk=pk).update(digest=hashlib.sha256(token.encode()).hexdigest())


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0001_initial")]

    operations = [
        migrations.RunPython(zero_what_is_freed),
        migrations.RenameField("invitation", "token", "digest"),
        migrations.AlterField("invitation", "digest", models.CharField(max_length=64, unique=True)),
        migrations.AddField("invitation", "note", models.CharField(blank=True, max_length=100)),
        migrations.AddField(
            "invitation", "salt", models.CharField(default=evaluation.models._token, max_length=32)
        ),
        migrations.RunPython(hash_tokens),
    ]
