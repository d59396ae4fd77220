"""The fixed features: what is asked of every fragment, whatever patterns are mined."""
