"""Steps that read views, call the numerical methods and write result tables."""
