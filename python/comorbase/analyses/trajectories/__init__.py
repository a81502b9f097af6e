"""Which diseases go together in the whole population, and which follow which."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis("trajectories", "the trajectories", pages={"trajectories": "Trajectories"})
