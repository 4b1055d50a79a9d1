"""From a face crop to its vector of histograms."""
