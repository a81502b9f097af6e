"""Complication risk."""
