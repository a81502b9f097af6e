"""Serving the dashboards."""
