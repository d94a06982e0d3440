"""What the tests, the benchmarks and the docs' scripts share. It is not installed."""
