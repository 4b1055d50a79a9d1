"""What the workers keep in the broker."""
