from django.apps import AppConfig


class ConceptsConfig(AppConfig):
    name = "retrieval.concepts"

    def ready(self) -> None:
        from retrieval.concepts import detectors
        from retrieval.concepts.teaching.tasks import tidy_up
        from retrieval.library import pipeline

        pipeline.register(
            self.name,
            pipeline.Contribution(
                tables=detectors.tables, set_up=detectors.install_built_in, caught_up=tidy_up
            ),
        )
