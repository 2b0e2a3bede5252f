"""make exec-peers: the real Claude Code and Codex each land a task through --exec, against a scripted model."""

import json

from measure import scratch_team
from peers import CLAUDE, CODEX, confine
from quick_model import QuickModel

COMMANDS = {
    CLAUDE: ["--exec", "claude -p --permission-mode acceptEdits --allowedTools Bash",
             "--pass-env", "ANTHROPIC_API_KEY"],
    CODEX: ["--exec", "codex exec --sandbox workspace-write -"],
}


def lands_a_task(peer, flags):
    replies, prompts = iter([peer.shell("echo hello > greeting.txt"), "I wrote the greeting."]), []

    def play(body):
        prompts.append(json.dumps(body))
        return next(replies)

    with scratch_team(QuickModel(play)) as team:
        team.commit({"README.md": "A project.\n"})
        confine(team)
        team.add("Write a greeting", "--check", "grep hello greeting.txt")

        team.muster("run", "--teammates", 1, *flags, timeout=120)

        assert "Write a greeting" in prompts[0]
        assert (team.project / "greeting.txt").read_text() == "hello\n"
        assert team.tasks()[1]["result"].strip() == "I wrote the greeting.", team.tasks()[1]
        assert "unmetered" in team.muster("report")
        print(f"{peer.name} landed a task: {team.run(peer.path, '--version').strip()}, {flags}")


if __name__ == "__main__":
    for peer, flags in COMMANDS.items():
        if peer.is_installed():
            lands_a_task(peer, flags)
