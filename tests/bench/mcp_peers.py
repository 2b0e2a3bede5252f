"""make mcp-peers: the official MCP client, in both revisions, and Claude Code each lead a task through muster mcp."""

import contextlib
from pathlib import Path

from measure import scratch_team
from peers import CLAUDE, PEERS, confine
from quick_model import QuickModel

CLIENT = Path(__file__).resolve().parents[1] / "live/mcp_client.py"
SERVER = ["muster", "mcp", "--exec", "echo hello > greeting.txt"]


@contextlib.contextmanager
def led_team(model=None):
    with scratch_team(model) as team:
        team.commit({"README.md": "A project.\n"})
        yield team
        assert team.tasks()[1]["status"] == "completed"
        assert (team.project / "greeting.txt").read_text() == "hello\n"


def official_client_leads(mode):
    with led_team() as team:
        revision = team.run(PEERS / "bin/python", CLIENT, mode, *SERVER)
    print(f"The official client led a task in revision {revision.strip()}")


def claude_code_leads():
    replies = iter([("mcp__muster__create_team_task", {"subject": "Write a greeting"}),
                    ("mcp__muster__spawn_teammate", {"name": "alice", "role": "coder"}),
                    ("mcp__muster__wait_for_team", {}), "Done."])
    with led_team(QuickModel(lambda body: next(replies))) as team:
        confine(team)
        team.run(CLAUDE.path, "mcp", "add", "muster", "--", *SERVER)
        team.run(CLAUDE.path, "-p", "Lead", "--allowedTools", "mcp__muster", timeout=120)
    print("Claude Code led a task")


if __name__ == "__main__":
    official_client_leads("legacy")
    official_client_leads("2026-07-28")
    if CLAUDE.is_installed():
        claude_code_leads()
