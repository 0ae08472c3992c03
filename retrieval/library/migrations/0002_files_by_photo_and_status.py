import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="file",
            name="photo",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="files",
                to="library.photo",
            ),
        ),
        migrations.AddIndex(
            model_name="file",
            index=models.Index(fields=["photo", "status"], name="library_fil_photo_i_9a42a4_idx"),
        ),
    ]
