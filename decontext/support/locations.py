"""Where the bundled models are. A wheel holds them inside the package; in a checkout they lie beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent / "resolvers"
