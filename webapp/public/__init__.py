"""All that a link's holder can ask for."""
