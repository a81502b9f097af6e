"""What turns the Ibis definitions in models/ into the checked-in SQL, and reads that SQL back."""
