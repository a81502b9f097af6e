"""What users add to a warehouse: their queries in views/, and what they make by hand."""
