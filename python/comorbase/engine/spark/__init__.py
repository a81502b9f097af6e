"""Run the portable models on Spark."""
