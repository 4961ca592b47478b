"""Where the grammar, the schema, the bundled games and the user's cache are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A checkout keeps spec/ and games/ at its root; a wheel carries them inside the package.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

SPEC = _ROOT / "spec"
GAMES = _ROOT / "games"


def cache_folder() -> Path:
    """The folder for things that can be built again. It may not exist yet."""
    import platformdirs

    return Path(os.environ.get("RIBBIT_CACHE") or platformdirs.user_cache_dir("ribbit"))
