"""Pressmark with faults that a test can set off: `python -m tests.live.hazardous serve`.

An uploaded file's name chooses what befalls it. The test and the site signal to each other with
files in the folder that HAZARDS names.
"""
