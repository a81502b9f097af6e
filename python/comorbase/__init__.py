"""SQL-first comorbidity analytics for health registries."""

import importlib
from typing import TYPE_CHECKING, Any

from comorbase.assets import ASSETS, PACKAGE

if TYPE_CHECKING:
    from comorbase.analyses.risk.predict import predict
    from comorbase.analyses.risk.save import save_model
    from comorbase.analyses.risk.validate import validate
    from comorbase.engine.refresh import refresh
    from comorbase.errors import UserError
    from comorbase.scoring import score
    from comorbase.warehouse.connection import connect

__version__ = "0.3.0"
__all__ = ["UserError", "connect", "predict", "refresh", "save_model", "score", "validate"]

if ASSETS != PACKAGE:  # in a checkout too, models/ is comorbase.models
    __path__.append(str(ASSETS))

# Loaded on first use, so that each command pays only for its own imports.
_HOMES = {
    "UserError": "errors",
    "connect": "warehouse.connection",
    "predict": "analyses.risk.predict",
    "refresh": "engine.refresh",
    "save_model": "analyses.risk.save",
    "score": "scoring",
    "validate": "analyses.risk.validate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'comorbase' has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
