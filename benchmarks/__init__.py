"""Benchmark tasks, their grader and the programs that measure the product with them."""
