"""The Django site. Importing this package loads nothing, so analysis commands start quickly."""
