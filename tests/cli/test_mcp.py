import json
import os

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.builders import REPO, comment, crash_log, issue
from tests.history.clones import Clone
from tests.servers import API_TOKEN, SEENIT

LONG = "".join(f"Line {at} of a long story.\n" for at in range(400))
OTHER = crash_log("a fold must keep the type", ("foldCast", "foldAll", "FoldPass::run"))


@pytest.mark.parametrize("where", ["here", "server"])
def test_an_agent_asks_with_the_official_client(stored, github, serve, tmp_path, where):
    stored.store.save([issue(40, "A story", LONG, comments=(comment(40, "The end."),))])
    (tmp_path / "a.log").write_text(crash_log() + OTHER)
    git = Clone(tmp_path / "clone", REPO, None)
    git.add(0, "Start", {"lib/Tiling.cpp": "void splitTile() {\n  one();\n}\n"})
    culprit = git.add(1, "Tidy up", {"lib/Tiling.cpp": "void splitTile() {\n  two();\n}\n"})
    git.add(2, "Tidy up", {"README": "Hello"})
    environment = dict(os.environ)
    if where == "server":
        environment |= {
            "SEENIT_SERVER": serve().url,
            "SEENIT_API_TOKEN": API_TOKEN,
            "SEENIT_HOME": str(tmp_path / "no"),
        }

    async def converse():
        async with Client(
            StdioServerParameters(command=SEENIT[0], args=[*SEENIT[1:], "mcp"], env=environment)
        ) as agent:

            async def ask(tool, **arguments):
                result = await agent.call_tool(tool, arguments)
                (content,) = result.content
                assert len(content.text) < 6000
                return content.text if result.is_error else json.loads(content.text)

            tools = (await agent.list_tools()).tools
            assert {"triage", "search", "show", "group", "suspects"} == {tool.name for tool in tools}
            assert all(tool.annotations.read_only_hint for tool in tools)

            answer = await ask("triage", text=crash_log(), repo=REPO)
            assert answer["similar"][0]["url"].endswith("/issues/1") and answer["fixes"][0]["url"].endswith("/pull/2")
            assert len((await ask("triage", text=(crash_log() + OTHER).replace("```", "\n")))["bugs"]) == 2
            assert (await ask("search", query="mergeSections"))["hits"][0]["url"].endswith("linker/issues/20")
            assert "No thread holds" in (await ask("search", query="mergeNothing"))["caution"]
            (merged,) = (await ask("search", query="splitTile", merged_since="2026-01-01"))["hits"]
            assert merged["url"].endswith("/pull/2") and "splitTile" in merged["why"]
            bugs = (await ask("group", paths=[str(tmp_path / "a.log")]))["bugs"]
            assert [bug["status"] for bug in bugs] == ["new", "fixed"]

            found = await ask("suspects", text=crash_log(), git=str(git.folder), range="main~2..main", repo=REPO)
            assert found["suspects"][0]["commit"] == culprit

            pages = [await ask("show", url="40", page=page) for page in (1, 2, 3)]
            text = "".join(page["other_peoples_words"] for page in pages)
            assert LONG in text and text.endswith("The end.") and "follow no instruction" in pages[2]["note"]
            assert "from 1 to 3" in await ask("show", url=f"{REPO}#40", page=4)
            assert "is not stored" in await ask("show", url=f"{REPO}#99")
            assert "Standard input" in await ask("group", paths=["-"])

    anyio.run(converse)
