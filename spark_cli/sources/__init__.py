"""From input bytes, in any supported format, to signals. Nothing here does I/O."""
