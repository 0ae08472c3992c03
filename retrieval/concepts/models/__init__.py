from retrieval.concepts.models.concepts import Concept
from retrieval.concepts.models.labels import Label, LabelRevision, PastLabel

__all__ = ["Concept", "Label", "LabelRevision", "PastLabel"]
