"""SQL-first comorbidity analytics for health registries."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from comorbase.analyses.risk.predict import predict
    from comorbase.errors import UserError
    from comorbase.scoring import score
    from comorbase.warehouse.connection import connect
    from comorbase.warehouse.refresh import refresh

__version__ = "0.2.0"
__all__ = ["UserError", "connect", "predict", "refresh", "score"]

# Loaded on first use, so that each command pays only for its own imports.
_HOMES = {
    "UserError": "errors",
    "connect": "warehouse.connection",
    "predict": "analyses.risk.predict",
    "refresh": "warehouse.refresh",
    "score": "scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'comorbase' has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
