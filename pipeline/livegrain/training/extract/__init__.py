"""From clips to the features that the serving pipeline would compute, with a cache."""
