"""The jobs that are only for measuring. Whoever tunes the product should not read this folder."""

from benchmarks.jobs.held_out import part_1, part_2, part_3, part_4

JOBS = [*part_1.job.all, *part_2.job.all, *part_3.job.all, *part_4.job.all]
