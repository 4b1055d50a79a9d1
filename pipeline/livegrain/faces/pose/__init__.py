"""Measuring the movements that a challenge asks for."""
