"""Every address that the site has, found from its URL patterns, so that none can be forgotten."""

import re
from dataclasses import dataclass
from itertools import product

from django.urls import Resolver404, get_resolver, resolve
from django.utils.regex_helper import normalize


@dataclass(frozen=True)
class Door:
    name: str
    url: str


def doors(values):
    """Each pattern, with its parameters filled in every way that `values` (by name) allows."""
    found = {}
    for regex in _regexes(get_resolver().url_patterns):
        template, names = normalize(regex)[0]
        choices = [_alternatives(regex, name) or values.get(name, values["pk"]) for name in names]
        urls = ["/" + template % dict(zip(names, each, strict=True)) for each in product(*choices)]
        matches = {url: name for url in urls if (name := _name(url))}
        assert matches, f"Give this test a value that fits {regex}"
        found |= matches
    return [Door(name, url) for url, name in found.items()]


def _regexes(patterns, prefix=""):
    for each in patterns:
        regex = prefix + each.pattern.regex.pattern.removeprefix("^")
        yield from _regexes(each.url_patterns, regex) if hasattr(each, "url_patterns") else [regex]


def _alternatives(regex, name):
    listed = re.search(rf"\(\?P<{name}>([\w|-]+)\)", regex)
    return listed and listed[1].split("|")


def _name(url):
    try:
        return resolve(url).view_name
    except Resolver404:
        return None
