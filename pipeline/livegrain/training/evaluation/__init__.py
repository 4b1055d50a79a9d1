"""Measuring a model: error rates, intervals, calibration, sweeps and the report."""
