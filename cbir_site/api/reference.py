"""The docs page: the OpenAPI schema in the site's own look, with no script."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

Schema = dict[str, Any]


class Reference(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        return render(request, "site/api.html", {"routes": _routes(api.get_openapi_schema())})


def _routes(document: Schema) -> Iterator[dict[str, Any]]:
    named = document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            status = min(operation["responses"])
            yield {
                "group": operation["tags"][0],
                "method": method.upper(),
                "path": path,
                "description": operation.get("description", ""),
                "parameters": [
                    each | {"shape": _shape(each["schema"], named)}
                    for each in operation.get("parameters", [])
                ],
                "body": _content(operation.get("requestBody", {}), named),
                "status": status,
                "answer": _content(operation["responses"][status], named),
            }


def _content(message: Schema, named: Schema) -> str:
    kinds = message.get("content", {}).items()
    return "\n".join(f"{kind}\n{_shape(each['schema'], named)}" for kind, each in kinds)


def _shape(schema: Schema, named: Schema, indent: str = "") -> str:
    """
    >>> _shape({"type": "array", "items": {"anyOf": [{"type": "number"}, {"enum": ["x"]}]}}, {})
    '[number | x]'
    """
    match schema:
        case {"$ref": reference}:
            return _shape(named[reference.rpartition("/")[2]], named, indent)
        case {"anyOf": options} | {"allOf": options}:
            return " | ".join(_shape(option, named, indent) for option in options)
        case {"enum": values}:
            return " | ".join(map(str, values))
        case {"items": item}:
            return f"[{_shape(item, named, indent)}]"
        case {"properties": fields}:
            inner = indent + "  "
            lines = (f"{inner}{name}: {_shape(fields[name], named, inner)}\n" for name in fields)
            return f"{{\n{''.join(lines)}{indent}}}"
        case {"additionalProperties": dict(value)}:
            return f"{{name: {_shape(value, named, indent)}}}"
    return schema.get("format") or schema.get("type", "any")
