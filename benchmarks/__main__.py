import argparse
import json
import pkgutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib import import_module

import benchmarks
from benchmarks.result import Result


def available() -> dict[str, Callable[[], Result | list[Result]]]:
    names = (each.name for each in pkgutil.iter_modules(benchmarks.__path__))
    modules = (import_module(f"benchmarks.{name}") for name in names if name != "__main__")
    return {name: run for each in modules for name, run in getattr(each, "BENCHMARKS", {}).items()}


def main() -> None:
    known = available()
    parser = argparse.ArgumentParser("python -m benchmarks", description=benchmarks.__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(known)}")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in known]:
        sys.exit(f"There is no benchmark {unknown[0]}. There are: {', '.join(known)}.")
    results = []
    for name in arguments.names or known:
        with redirect_stdout(sys.stderr):
            found = known[name]()
        for each in found if isinstance(found, list) else [found]:
            results.append(asdict(each) | {"ratio": each.ratio})
            if not arguments.json:
                times = f"{each.ours:10.2f} against {each.baseline:10.2f} {each.unit}"
                print(f"{each.name:<36}{times}   ratio {each.ratio:.2f}", flush=True)
    if arguments.json:
        print(json.dumps(results))


if __name__ == "__main__":
    main()
