"""Results are lists of rows, which `report` turns into tables, CSV, JSON and plots."""

from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]
