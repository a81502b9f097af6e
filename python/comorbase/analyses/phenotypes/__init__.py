"""Disease phenotypes and the generalised disease network (Strauss et al. 2021)."""
