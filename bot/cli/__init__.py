"""The command line. A command's file imports heavy libraries inside its function, so that the others start fast."""

from bot.cli.app import main

__all__ = ["main"]
