"""OCR tests: sets of ground truth, and the reports of engines on them.

An upload goes this way. `filing` stores the file while its sender waits, and starts a run of the
stages in `tasks`. In a worker, `receiving` has `engine.ocr.uploads` read it and stores its texts,
images and tables, with `growing` for pages that join a set. For a test run, `pairing` then sets
each output beside its truth, and each pair is scored.
"""
