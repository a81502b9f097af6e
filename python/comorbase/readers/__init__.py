"""Tables in files, read as text: formats, headers, dates and numbers."""
