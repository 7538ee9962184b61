"""The released MCP tools and served routes."""

import asyncio
import os
import re

import aiohttp
from mcp import Client, StdioServerParameters

from tests.release.conftest import CHAT

CALLS = [
    ("ls", {}, "notes.md"),
    ("cat", {"path": "notes.md"}, "Maria"),
    ("grep", {"pattern": "Maria"}, "notes.md:3"),
    ("search", {"query": "launch"}, "4 March"),
    ("table", {"path": "sales.csv", "sql": "select sum(cost) from t"}, "14.75"),
    ("calculate", {"expression": "2 + 2"}, "4"),
    ("check_quote", {"path": "notes.md", "quote": "Maria owns the budget."}, "verified: notes.md:3"),
]


async def test_mcp_tools(root):
    """Each is listed, and takes its arguments."""
    async with Client(StdioServerParameters(command=CHAT, args=["--mcp"], env=dict(os.environ))) as client:
        assert {name for name, _, _ in CALLS} <= {tool.name for tool in (await client.list_tools()).tools}
        for name, arguments, expected in CALLS:
            assert expected in (await client.call_tool(name, arguments)).content[0].text


async def test_served_routes(root):
    """The page, its script and its socket are behind the token, and other sites are refused."""
    server = await asyncio.create_subprocess_exec(
        CHAT, "--serve", "--port", "0", stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
    )
    try:
        async with asyncio.timeout(90), aiohttp.ClientSession() as client:
            async for line in server.stdout:
                if found := re.search(r"(http://127\.0\.0\.1:\d+)/([\w-]+)", line.decode()):
                    break
            site, page = found[1], found[0]
            statuses = {page: 200, f"{page}/": 200, f"{page}/static/js/textual.js": 200, f"{site}/": 403}
            statuses[f"{page}/download/none"] = 404
            assert {url: (await client.get(url)).status for url in statuses} == statuses
            assert (await client.get(f"{page}/ws", headers={"Origin": "http://other.example"})).status == 403
            async with client.ws_connect(f"{page}/ws?width=100&height=30") as websocket:
                drawn = b""
                while b"notes.md" not in drawn:
                    data = (await websocket.receive()).data
                    if isinstance(data, bytes):
                        drawn += data
    finally:
        server.terminate()
        await server.wait()
