"""The command line. It only parses arguments and prints."""

from ribbit.cli.app import main

__all__ = ["main"]
