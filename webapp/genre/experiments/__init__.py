"""Kim and Ross's experiments."""
