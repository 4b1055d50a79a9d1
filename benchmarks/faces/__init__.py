"""Measurements of the observer, face matching and the challenge on a labelled corpus.

Run each with `python -m benchmarks.faces.NAME CORPUS`. CORPUS holds `manifest.csv`, with subjects
and sites, and longer live takes under `long/manifest.csv`.
"""
