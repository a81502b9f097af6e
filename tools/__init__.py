"""What the project generates from its code. Run it with `python run.py generate`."""
