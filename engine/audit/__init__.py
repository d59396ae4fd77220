"""Estimates how well pages were read where there is no ground truth, and proves it by sample."""
