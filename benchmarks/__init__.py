"""The product and its baselines, measured side by side: `python -m benchmarks`."""
