"""One module for each library. Its `SETS` maps a set's name to its jobs."""
