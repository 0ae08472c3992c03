from retrieval.concepts.models.concepts import Concept

__all__ = ["Concept"]
