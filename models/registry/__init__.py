"""The cleaned registry and its quality."""
