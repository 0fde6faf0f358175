"""The compiled module, from src/python. It is private, so only the package around it is typed."""

from typing import Any

def __getattr__(name: str) -> Any: ...
