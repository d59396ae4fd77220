"""Has Tesseract read delivered pages again: a sample, and then the volumes that would gain."""
