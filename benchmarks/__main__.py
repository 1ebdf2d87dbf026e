"""python -m benchmarks [PART or METHOD ...]: prints Markdown tables. With no argument it runs everything."""

import compileall
import platform
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

from loky import cpu_count
from threadpoolctl import threadpool_info

from benchmarks import commands, comparisons, inputs, limits, methods

PARTS = {
    "sweep": (comparisons.HEADER, comparisons.sweep),
    "tune": (comparisons.HEADER, comparisons.tune),
    "methods": (methods.HEADER, methods.methods),
    "runner": (limits.HEADER, limits.runner),
    "scale": (limits.HEADER, limits.scale),
    "commands": (commands.HEADER, commands.commands),
}


def main(names):
    if not (inputs.DATA / "orl").is_dir():
        sys.exit(f"The benchmarks need the real data sets, and {inputs.DATA} lacks them: set BAKEOFF_DATA.")
    parts = [PARTS[name] for name in names or PARTS if name in PARTS]
    if chosen := [name for name in names if name not in PARTS]:
        parts.append((methods.HEADER, partial(methods.methods, chosen)))
    # As pip does when it installs. The peers have had it, and a checkout may not.
    for folder in ("core", "plugins"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn", "numba"))
    print(f"{cpu_count()} cores, {blas['internal_api']} ({blas.get('architecture')}), ", end="")
    print(f"Python {platform.python_version()}, {libraries}")
    shown = None
    for header, part in parts:
        if header != shown:
            print("\n|", " | ".join(shown := header), "|\n" + "|---" * len(header) + "|")
        for line in part():
            print("|", " | ".join(line), "|", flush=True)


main(sys.argv[1:])
