"""From a reply's text to the values of its answer. Nothing here does I/O."""
