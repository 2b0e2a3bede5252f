"""make bench: runs the benchmarks whose MODULE.FUNCTION holds one of the given words, or all of them."""

import argparse
import importlib
import json
import sys
import time
import traceback
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "e2e"))

import measure  # noqa: E402
import render  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--out", type=Path, required=True, help="where to write the results, as JSON")
    options = parser.parse_args()

    for module in sorted(HERE.glob("*.py")):
        if "\n@benchmark\n" in module.read_text():
            importlib.import_module(module.stem)
    named = {f"{function.__module__}.{function.__name__}": function for function in measure.benchmarks}
    chosen = [name for name in named if any(word in name for word in options.words or [""])]
    if not chosen:
        parser.error(f"no such benchmark; there are {', '.join(named)}")

    failed, began = [], time.monotonic()
    for name in chosen:
        print(f"[{time.monotonic() - began:3.0f} s] {name}", flush=True)
        try:
            named[name]()
        except Exception:
            traceback.print_exc()
            failed.append(name)

    results = {"machine": render.machine(), "figures": measure.figures, "skipped": measure.skips, "failed": failed}
    options.out.write_text(json.dumps(results) + "\n")
    print(f"\n{render.table(results)}\n{time.monotonic() - began:.0f} s in all. The samples are in {options.out}.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
