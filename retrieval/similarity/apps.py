from django.apps import AppConfig


class SimilarityConfig(AppConfig):
    name = "retrieval.similarity"

    def ready(self) -> None:
        from retrieval.library import pipeline
        from retrieval.similarity.tables import MPEG7, TABLES

        pipeline.register(self.name, pipeline.Contribution([MPEG7], tables=lambda: TABLES))
