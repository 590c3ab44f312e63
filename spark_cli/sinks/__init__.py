"""Where events go: stdout, the log, a transcript, and stderr."""
