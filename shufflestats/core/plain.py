"""Results as plain data, in the types that JSON has."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def public_fields(value: Any) -> dict[str, Any]:
    """Return the fields of a dataclass that have no leading underscore, as plain data."""
    names = [field.name for field in dataclasses.fields(value)]
    return {name: plain(getattr(value, name)) for name in names if not name.startswith("_")}


def plain(value: Any) -> Any:
    """Return `value` in the types that JSON has."""
    if isinstance(value, pd.DataFrame):
        return plain(value.reset_index().to_dict(orient="records"))
    if isinstance(value, np.ndarray | np.generic):
        can_hold_nan = value.dtype.kind not in "biu"
        return plain(value.tolist()) if can_hold_nan else value.tolist()
    if hasattr(type(value), "to_dict"):  # On an `Analysis`, an analyzer may have taken the name.
        return plain(type(value).to_dict(value))
    if dataclasses.is_dataclass(value):
        return public_fields(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
