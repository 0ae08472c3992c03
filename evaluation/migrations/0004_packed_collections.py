import numpy as np
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def pack(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    rows = apps.get_model("evaluation", "Collection").objects.using(editor.connection.alias)
    for pk in list(rows.values_list("pk", flat=True)):
        photos = rows.values_list("photos", flat=True).get(pk=pk)
        rows.filter(pk=pk).update(packed_photos=np.array(photos, "<u4").tobytes())


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0003_tallies_index")]

    operations = [
        migrations.AddField("collection", "packed_photos", models.BinaryField(default=b"")),
        migrations.RunPython(pack),
        migrations.RemoveField("collection", "photos"),
    ]
