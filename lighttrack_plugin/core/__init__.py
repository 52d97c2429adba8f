"""The tracker: arrays in, arrays out. Imports no host."""
