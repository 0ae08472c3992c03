from django.apps import AppConfig


class ConceptsConfig(AppConfig):
    name = "retrieval.concepts"

    def ready(self) -> None:
        from retrieval.concepts import detectors
        from retrieval.library import pipeline

        pipeline.register(
            self.name,
            pipeline.Contribution(tables=detectors.tables, set_up=detectors.install_built_in),
        )
