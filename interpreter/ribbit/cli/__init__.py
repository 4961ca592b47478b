"""The command line. It only parses arguments and prints."""

import sys

__all__ = ["main"]


def main() -> None:
    """Everything is imported from in here, so that Ctrl-C meets no traceback however early it comes."""
    try:
        from ribbit.cli.process import run_and_exit

        run_and_exit(sys.argv[1:])
    except BaseException as error:
        # Python 3.11 wraps a Ctrl-C that comes while a class is being made, and so do some libraries.
        if not any(isinstance(each, KeyboardInterrupt) for each in (error, error.__cause__)):
            raise
        from ribbit.cli.process import exit_interrupted

        exit_interrupted(sys.argv[1:])
