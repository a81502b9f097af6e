"""Which diseases go together, and which follow which."""
