from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0002_hashed_invitations"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="judgement",
            index=models.Index(fields=["query", "photo", "relevant"], name="tallies"),
        ),
    ]
