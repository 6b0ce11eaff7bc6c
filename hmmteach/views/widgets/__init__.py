"""What every live view is built from."""
