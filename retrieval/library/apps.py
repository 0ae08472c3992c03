from django.apps import AppConfig
from django.core import checks


class LibraryConfig(AppConfig):
    name = "retrieval.library"

    def ready(self) -> None:
        from retrieval.library import pipeline
        from retrieval.library.backbone import BACKBONE
        from retrieval.library.checks import check_home

        checks.register(check_home)
        pipeline.register(self.name, pipeline.Contribution(extractors=[BACKBONE]))
