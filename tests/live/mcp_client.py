"""The official MCP client leads a task. It runs in the peers' Python: mcp_client.py MODE COMMAND..."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def lead(mode, command):
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        assert "wait_for_team" in [tool.name for tool in (await client.list_tools()).tools]
        for tool, arguments in [("create_team_task", {"subject": "Write a greeting"}),
                                ("spawn_teammate", {"name": "alice", "role": "coder"}), ("wait_for_team", {})]:
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
        print(client.protocol_version)


if __name__ == "__main__":
    asyncio.run(lead(sys.argv[1], sys.argv[2:]))
