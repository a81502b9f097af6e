"""What the models of several analyses use."""
