"""OCR tests: sets of ground truth, and the reports of engines on them."""
