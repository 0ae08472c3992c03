from django.db import models


class Concept(models.Model):
    name = models.CharField(max_length=40, unique=True)
    aliases = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
