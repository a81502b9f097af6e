"""The data's codes."""
