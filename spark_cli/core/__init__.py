"""From a reply's text to events. Nothing here does I/O or imports typer or rich."""
