"""Disclosure control: the one filter that exports and dashboard downloads pass through."""

from comorbase.disclosure.filter import HIDDEN, Protected, protect
from comorbase.disclosure.reading import exportable, protected, protected_tables, settings_for

__all__ = ["HIDDEN", "Protected", "exportable", "protect", "protected", "protected_tables", "settings_for"]
