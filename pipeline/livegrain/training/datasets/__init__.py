"""Labelled clips: manifests, label folders, public datasets, and splitting them."""
