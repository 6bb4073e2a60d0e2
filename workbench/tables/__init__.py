"""Mapping tables: reading them, and importing or auditing what they say."""
