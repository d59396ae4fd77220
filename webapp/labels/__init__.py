"""What people say of a document or page: labels, their origin, undo, and the review queue."""
