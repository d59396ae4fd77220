"""The pages that a link's holder reads."""
