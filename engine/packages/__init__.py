"""What a set of uploaded files holds."""
