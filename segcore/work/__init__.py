"""A work: its document, its file and migrations, the table of methods, and measuring a batch with it."""
