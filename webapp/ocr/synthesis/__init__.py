"""Makes test data on the site: drafts it, prints it through the queue, and takes its scans."""
