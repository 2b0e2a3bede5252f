"""Plays the demo with the programs in the folder that the argument names. Needs nothing beyond Python itself."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from script import CHECK, TYPED, DemoModel
from typist import WATCHED, converse


def heading(text):
    print(f"\n\033[1m{text}\033[0m" if WATCHED and "NO_COLOR" not in os.environ else f"\n{text}", flush=True)


def environment(programs, scratch, model):
    """None of the user's keys, settings or teams."""
    kept = {name: value for name, value in os.environ.items()
            if name in ("TERM", "LANG", "NO_COLOR", "ASAN_OPTIONS", "UBSAN_OPTIONS") or name.startswith("LC_")}
    return {**kept, "PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(scratch / "home"),
            "MUSTER_STATE": str(scratch / "state"), "MUSTER_MODEL": "scripted",
            "ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "scripted-model"}


def can_sandbox():
    probe = "bwrap --unshare-user --unshare-pid --ro-bind / / --proc /proc true"
    return subprocess.run(probe, shell=True, capture_output=True).returncode == 0


def play(programs, scratch, model):
    folder, env = scratch / "fractal", environment(programs, scratch, model)
    folder.mkdir()
    (scratch / "home").mkdir()
    (folder / ".gitignore").write_text("/fractal\n")

    def run(*argv, shown=None):
        if shown:
            heading(f"$ {shown}")
        subprocess.run(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, check=True)

    heading("Muster demo, with a SCRIPTED model")
    print("No AI is called: the model's replies are fixed in tests/demo/script.py.\n"
          "The broker, the lead, the teammates, their commands and git are real.")
    if not can_sandbox():
        print("bubblewrap cannot start here, so the script's commands run with --sandbox off.")
        env["MUSTER_SANDBOX"] = "off"
    run("git", "init", "-q", "-b", "main")
    heading("$ muster")
    converse(["muster", "--check", CHECK, "--timeout", "120"], TYPED, cwd=folder, env=env)
    run("git", "--no-pager", "log", "--format=%h %<(8)%an %s", "refs/muster/team", shown="git log refs/muster/team")
    run("./fractal", shown="./fractal")
    print("\nFor a real model, set ANTHROPIC_API_KEY or OPENAI_API_KEY, then: make run DIR=path/to/project")


def main():
    model = DemoModel(pause=0.7 if WATCHED else 0.05)
    with tempfile.TemporaryDirectory(prefix="muster-demo-", ignore_cleanup_errors=True) as scratch:
        try:
            play(Path(sys.argv[1]).resolve(), Path(scratch), model)
        except subprocess.CalledProcessError as error:
            sys.exit("\n".join([f"The demo failed: {error.cmd[0]} exited with {error.returncode}.", *model.faults]))
        except KeyboardInterrupt:
            sys.exit(130)


if __name__ == "__main__":
    main()
