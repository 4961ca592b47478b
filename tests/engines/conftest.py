import os
from pathlib import Path

# Zig has a cache of its own, which would otherwise be in the user's home.
os.environ.setdefault("ZIG_GLOBAL_CACHE_DIR", str(Path(__file__).parents[2] / ".pytest_cache" / "zig"))
