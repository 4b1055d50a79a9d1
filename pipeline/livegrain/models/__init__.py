"""Model bundles and the scorers that they hold."""
