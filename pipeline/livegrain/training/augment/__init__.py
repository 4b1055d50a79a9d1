"""More training views of each clip: other cameras, and simulated attacks."""
