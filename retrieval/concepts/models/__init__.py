from retrieval.concepts.models.concepts import Concept
from retrieval.concepts.models.detectors import Detector, TrainingPhoto
from retrieval.concepts.models.labels import Label, LabelRevision, PastLabel

__all__ = ["Concept", "Detector", "Label", "LabelRevision", "PastLabel", "TrainingPhoto"]
