"""From the source's files to the registry's tables, with an account of every row."""
