"""Plotly figures: a DataFrame with a view's columns in, a figure out.

The rows may be exact or have passed the disclosure filter; a hidden cell has no value, and is marked as not given.
"""
