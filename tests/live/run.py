"""make test-live: a real model finishes a task as a teammate, and hands out work as the lead, over each API.

It fails if the server refuses a request or a reply does not parse, and if a trial never succeeds.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter

from rig import Team

APIS = ["anthropic", "openai-chat", "openai-responses"]
FAILED_CALL = re.compile(r".*(The call to .* failed|refused the key|no longer accepts).*")
TOOL_CALL = re.compile(r"^\S+ ran ", re.MULTILINE)
PROJECT = {"shapes.py": "def area(width, height):\n    return width + height\n",
           "test_shapes.py": "from shapes import area\n\nassert area(3, 4) == 12\nassert area(2, 5) == 10\n"}


def run_team(team, *argv):
    return json.loads(team.muster(*argv, expect=None, timeout=None) or "{}")


def teammate(team, flags):
    """It fixes a bug, and the fix lands."""
    team.add("Fix area() in shapes.py", "--description", "It must multiply.", "--check", "python3 test_shapes.py")
    outcome = run_team(team, "run", "--teammates", 1, "--json", *flags)
    fixed = team.start("python3", "-c", "import shapes; assert shapes.area(6, 7) == 42").wait() == 0
    return fixed and team.tasks()[1]["status"] == "completed", outcome


def lead(team, flags):
    """It puts work on the board and starts a teammate, which claims it."""
    outcome = run_team(team, "-p", "Have a teammate fix area() in shapes.py so that test_shapes.py passes. "
                                   "Do not edit the file yourself.", "--output-format", "json", *flags)
    return any(task["attempts"] for task in team.tasks().values()), outcome


def describe(counts):
    return (f"{counts['successes']:d} of {counts['tries']} succeeded; {counts['calls']} model calls, "
            f"{counts['tools']} tool calls, {counts['failures']} refused or unreadable")


def try_once(trial, api, options):
    team, key = Team(), os.environ.get("LIVE_KEY") or "none"
    url = options.url.rstrip("/").removesuffix("/v1")
    team.env.update(ANTHROPIC_BASE_URL=url, OPENAI_BASE_URL=f"{url}/v1", ANTHROPIC_API_KEY=key, OPENAI_API_KEY=key,
                    MUSTER_API=api, MUSTER_MODEL=options.model, MUSTER_MODEL_RETRIES="2", MUSTER_MAX_TURNS="15",
                    MUSTER_MAX_LEAD_TURNS="15", MUSTER_MAX_BUDGET_TOKENS="300000")
    try:
        team.commit(PROJECT)
        succeeded, outcome = trial(team, ["--timeout", options.timeout, *options.flags])
        logs = [*team.root.glob("*.err"), *team.state.glob("logs/*")]
        failures = [found[0] for log in logs for found in FAILED_CALL.finditer(log.read_text(errors="replace"))]
        log = "".join(team.muster("logs", name, expect=None) for name in ["lead", *team.members()])
        counts = Counter(tries=1, successes=succeeded, calls=outcome.get("usage", {}).get("calls", 0),
                         tools=len(TOOL_CALL.findall(log)), failures=len(failures))
        print(f"{api}, {trial.__name__}: {describe(counts)}", *failures, sep="\n")
        print("" if succeeded else log[-1500:], flush=True)
        return counts
    finally:
        team.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="")
    parser.add_argument("--model", default="")
    parser.add_argument("--apis", nargs="+", choices=APIS, default=APIS)
    parser.add_argument("--tries", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each try")
    parser.add_argument("flags", nargs="*", help="more flags for muster")
    options = parser.parse_args()
    if not options.url or not options.model:
        sys.exit("Name the server and its model: make test-live URL=http://127.0.0.1:8080 MODEL=NAME")

    totals = {(api, trial.__name__): sum((try_once(trial, api, options) for _ in range(options.tries)), Counter())
              for api in options.apis for trial in (teammate, lead)}
    print(f"{options.model}:")
    for (api, name), counts in totals.items():
        print(f"  {api:17} {name:9} {describe(counts)}")
    sys.exit(any(counts["failures"] or not counts["successes"] for counts in totals.values()))


if __name__ == "__main__":
    main()
