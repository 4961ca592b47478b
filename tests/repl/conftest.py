from repl.sitting import play

__all__ = ["play"]
