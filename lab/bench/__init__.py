"""Benchmarks. Each gives figures that are meant to be compared within one run."""
