"""Reading numbers: as people type them into forms, and as links carry them."""

from collections.abc import Iterable
from typing import Any

from django import forms

_MOST_DIGITS = 18  # Such a number, with a page added to it, fits the databases' 64 bits.


def whole_number(text: str | None) -> int:
    """An id, offset or page number from a request; 0, which no row has, for anything else.

    >>> whole_number("60"), whole_number("-1"), whole_number("9" * 19), whole_number(None)
    (60, 0, 0, 0)
    """
    return int(text) if text and text.isdecimal() and len(text) <= _MOST_DIGITS else 0


def ids(texts: Iterable[str]) -> list[int]:
    """Those of `texts` that can be ids, in their order.

    >>> ids(["7", "seven", "3", "0"])
    [7, 3]
    """
    return [number for text in texts if (number := whole_number(text))]


def _number(text: str) -> float:
    return float(text.replace("%", "").replace(",", ".").strip())


class ShareField(forms.FloatField):
    """A share from 0 to 1, typed as 0.9, 0,9 or 90 %."""

    widget = forms.TextInput(attrs={"inputmode": "decimal"})
    default_error_messages = {
        "invalid": "Enter a share such as 0.9 or 90 %.",
        "min_value": "It must lie between 0 and 1 (or 0 %% and 100 %%).",
        "max_value": "It must lie between 0 and 1 (or 0 %% and 100 %%).",
    }

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=1, **kwargs)

    def to_python(self, value: Any) -> Any:
        if not (text := "" if value is None else str(value).strip()):
            return None
        try:
            return _number(text) / (100 if "%" in text else 1)
        except ValueError:
            raise forms.ValidationError(self.error_messages["invalid"], code="invalid") from None


class PercentField(forms.IntegerField):
    """A whole percentage, typed as 20 or 20 %."""

    widget = forms.TextInput(attrs={"inputmode": "numeric"})
    default_error_messages = {
        "invalid": "Enter a whole number, such as 20.",
        "min_value": "It must lie between 0 and 100.",
        "max_value": "It must lie between 0 and 100.",
    }

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=100, **kwargs)

    def to_python(self, value: Any) -> int | None:
        return super().to_python(value and str(value).replace("%", "").replace(",", ".").strip())
