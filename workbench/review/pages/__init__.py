"""The views that deal with whole books and tables."""
