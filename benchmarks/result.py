from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """Two costs of the same job, taken in one run."""

    name: str
    ours: float
    baseline: float
    unit: str

    @property
    def ratio(self) -> float:
        """Above 1, Tessera is the faster or the smaller."""
        return self.baseline / self.ours
