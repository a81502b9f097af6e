"""A synthetic registry with planted structure, and a study that finds it."""

from comorbase.demo.registry import write_registry
from comorbase.demo.study import write_study

__all__ = ["write_registry", "write_study"]
