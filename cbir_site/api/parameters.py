"""Query parameters: validated by the product's forms, and documented from them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict

from retrieval.library.errors import LibraryError

AnyForm = TypeVar("AnyForm", bound=forms.BaseForm)

DEFAULT_LIMIT = 100
MOST_PER_PAGE = 1000

_EXAMPLES = {
    "q": {"examples": ["sky 20-40"]},
    "where": {"examples": ["no people"]},
}
_SCHEMAS: list[tuple[type[forms.Field], dict[str, Any]]] = [
    (forms.BooleanField, {"type": "boolean"}),
    (forms.FloatField, {"type": "number"}),
    (forms.IntegerField, {"type": "integer"}),
    (forms.DateField, {"type": "string", "format": "date"}),
    (forms.Field, {"type": "string"}),
]


class PageForm(forms.Form):
    offset = forms.IntegerField(required=False, min_value=0, max_value=10**12)
    limit = forms.IntegerField(
        required=False, min_value=1, max_value=MOST_PER_PAGE, help_text=f"Default: {DEFAULT_LIMIT}"
    )


def checked(form: AnyForm) -> AnyForm:
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Report what goes wrong inside as an error of this field."""
    try:
        yield
    except LibraryError as error:
        raise ValidationError({field: str(error)}) from error


def from_query(request: HttpRequest, form_class: type[AnyForm]) -> AnyForm:
    """A parameter that the form lacks is refused: ignoring a typo would give a wrong answer."""
    data, known = QueryDict(mutable=True), form_class().fields | PageForm.base_fields
    for name, values in request.GET.lists():
        spellings = (name.replace("-", "_"), f"rate_{name}")
        if (field := next((each for each in spellings if each in known), None)) is None:
            raise ValidationError({name: "There is no such parameter."})
        if (field in data or len(values) > 1) and not _repeats(known[field]):
            hint = " A detector’s q is rate_q." if field == "q" else ""
            raise ValidationError({field: f"Give it once.{hint}"})
        data.setlist(field, values)
    return checked(form_class(data))


def _repeats(field: forms.Field) -> bool:
    return isinstance(field.widget, forms.MultipleHiddenInput)


def demand_one_file(request: HttpRequest) -> None:
    """Ninja would take the last of several files, and pass over the body's other fields."""
    if len(request.FILES.getlist("file")) > 1:
        raise ValidationError({"file": "Send one file in each request."})
    if others := {*request.POST, *request.FILES} - {"file"}:
        reason = "The body holds only the file; parameters go in the address."
        raise ValidationError(dict.fromkeys(sorted(others), reason))


@dataclass(frozen=True)
class Window:
    """The part of a list that a request asks for."""

    request: HttpRequest
    offset: int
    limit: int

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        values = checked(PageForm(request.GET)).cleaned_data
        return cls(request, values["offset"] or 0, values["limit"] or DEFAULT_LIMIT)

    def linked(self, answer: Mapping[str, Any]) -> dict[str, Any]:
        """The answer, which has a `count`, with the address of its next page."""
        following = self.request.GET.copy()
        following["offset"] = str(self.offset + self.limit)
        address = self.request.build_absolute_uri(f"?{following.urlencode()}")
        return {**answer, "next": address if self.offset + self.limit < answer["count"] else None}

    def page(
        self,
        items: QuerySet[Any] | Sequence[Any],
        describe: Callable[[list[Any]], list[Any]] = list,
    ) -> dict[str, Any]:
        count = items.count() if isinstance(items, QuerySet) else len(items)
        shown = list(items[self.offset : self.offset + self.limit])
        return self.linked({"count": count, "results": describe(shown)})


def plain_list(
    request: HttpRequest,
    items: QuerySet[Any] | Sequence[Any],
    describe: Callable[[list[Any]], list[Any]] = list,
) -> dict[str, Any]:
    """A page of a list that has no parameters of its own."""
    from_query(request, PageForm)
    return Window.of(request).page(items, describe)


def documented(*form_classes: type[forms.Form]) -> dict[str, Any]:
    """The forms' fields as OpenAPI parameters, for a route's `openapi_extra`."""
    fields = {name: field for each in form_classes for name, field in each().fields.items()}
    return {
        "parameters": [
            {
                "name": name,
                "in": "query",
                "required": field.required,
                "description": ". ".join(
                    str(text) for text in (field.label, field.help_text) if text
                ),
                "schema": _schema(field) | _EXAMPLES.get(name, {}),
            }
            for name, field in fields.items()
        ]
    }


def _schema(field: forms.Field) -> dict[str, Any]:
    schema = next(dict(schema) for kind, schema in _SCHEMAS if isinstance(field, kind))
    for keyword, attribute in [("minimum", "min_value"), ("maximum", "max_value")]:
        if (bound := getattr(field, attribute, None)) is not None:
            schema[keyword] = bound
    if choices := [str(value) for value, _ in getattr(field, "choices", ()) if value]:
        schema["enum"] = choices
    return {"type": "array", "items": schema} if _repeats(field) else schema
