"""Numerical methods: arrays in, arrays out, no database."""
