from django.apps import AppConfig


class LibraryConfig(AppConfig):
    name = "retrieval.library"

    def ready(self) -> None:
        from retrieval.library import pipeline
        from retrieval.library.backbone import BACKBONE

        pipeline.register(self.name, pipeline.Contribution(extractors=[BACKBONE]))
