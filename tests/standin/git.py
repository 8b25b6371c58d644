"""Real git repositories for the stand-in to serve."""

import os
import subprocess

from tests import needs


class Git:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.run("init", "--initial-branch=main")

    def run(self, *arguments, at=None):
        """Its output, or None if it fails."""
        who = {"NAME": "Dev", "EMAIL": "dev@example.org"} | ({"DATE": at.isoformat()} if at else {})
        env = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in who.items()}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
        command = [needs.program("git"), *arguments]
        done = subprocess.run(command, cwd=self.folder, env=os.environ | env, capture_output=True, text=True)
        return None if done.returncode else done.stdout.strip()

    def do(self, *arguments, at=None):
        """Run a command that must succeed, and return the commit that it leaves checked out."""
        assert self.run(*arguments, at=at) is not None, arguments
        return self.run("rev-parse", "HEAD")

    def commit(self, message, at, files=(), submodules=()):
        for path, text in dict(files).items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)
            self.run("add", path)
        for path, sha in dict(submodules).items():
            self.run("update-index", "--add", "--cacheinfo", f"160000,{sha},{path}")
        return self.do("commit", "--allow-empty", "-m", message, at=at)
