"""Documents as packages for a repository, and the way back in for our own bags."""
