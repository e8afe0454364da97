"""The jobs that the product may be tuned on."""

from benchmarks.jobs.tuning import changes, papers, questions, reports

JOBS = [*questions.job.all, *changes.job.all, *papers.job.all, *reports.job.all]
