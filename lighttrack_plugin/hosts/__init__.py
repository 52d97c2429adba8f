"""Thin adapters that put the tracker into other libraries. No tracking logic lives here."""
