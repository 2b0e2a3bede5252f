"""Claude Code and Codex, as `make peers` installs them, set up to talk to a loopback model and to nothing else."""

import os
from pathlib import Path

from measure import skip

PEERS = Path(os.environ.get("MUSTER_PEERS", "build/peers")).resolve()


class Peer:
    def __init__(self, name, pattern, tool, argument):
        self.name, self._tool, self._argument = name, tool, argument
        self.path = next(PEERS.glob(f"lib/python*/site-packages/{pattern}"), None)

    def is_installed(self):
        return self.path or skip(f"{self.name} is not installed; `make peers` fetches it")

    def shell(self, command):
        """The reply that makes it run a command."""
        return self._tool, {self._argument: command}


CLAUDE = Peer("Claude Code", "claude_agent_sdk/_bundled/claude", "Bash", "command")
CODEX = Peer("Codex", "codex_cli_bin/bin/codex", "exec_command", "cmd")


def confine(team):
    """Points both at the team's model, which as a proxy also refuses whatever they would send elsewhere."""
    url = team.model.url
    team.env.update(CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1", HTTPS_PROXY=url, HTTP_PROXY=url, NO_PROXY="127.0.0.1",
                    PATH=os.pathsep.join([team.env["PATH"], *(str(p.path.parent) for p in (CLAUDE, CODEX) if p.path)]))
    (team.home / ".codex").mkdir()
    (team.home / ".codex/config.toml").write_text(f"""
        model = "scripted"
        model_provider = "scripted"
        model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", wire_api = "responses" }}
        analytics.enabled = false
        features.plugins = false
        """)
