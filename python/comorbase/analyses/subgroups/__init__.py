"""Patient subgroups within each index disease (Koskinen et al. 2022)."""
