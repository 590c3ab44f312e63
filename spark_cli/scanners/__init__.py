"""Scanners of JSON text. They depend on nothing else in spark but `jsonio`."""
