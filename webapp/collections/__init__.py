"""Collections, who may do what in them, and the frame of their pages."""
