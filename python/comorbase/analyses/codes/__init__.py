"""The data's diagnosis codes: their categories, their translation, and the lists that hold them."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis("codes", "the code tables", always=True)
