"""The graph of steps, and how it is built and published."""
