"""The refresh: which steps a study has, which must run, and how their results are published."""
