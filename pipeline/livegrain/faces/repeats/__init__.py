"""Footage that a camera would not send: a frozen picture, or one seen before."""
