"""`make bench`: the figures in docs/benchmarks.md."""
