from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """Two times for the same job, taken in one run."""

    name: str
    ours: float
    baseline: float
    unit: str

    @property
    def ratio(self) -> float:
        """Above 1, Tessera is the faster."""
        return self.baseline / self.ours
