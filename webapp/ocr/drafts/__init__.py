"""Ground truth in the making: pages are drawn or uploaded, drafted by OCR, and then checked."""
