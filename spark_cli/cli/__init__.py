"""The `spark` command: turns flags into a `Parser` and its sinks."""
