"""Disclosure control: the one filter that exports and dashboard downloads pass through."""

from comorbase.disclosure.filter import HIDDEN, Protected, protect
from comorbase.disclosure.reading import exportable, protected, settings_for

__all__ = ["HIDDEN", "Protected", "exportable", "protect", "protected", "settings_for"]
