"""Patient subgroups."""
