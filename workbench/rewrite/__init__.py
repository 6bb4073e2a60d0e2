"""Writing a dictionary back with text for its glyphs: options, then a plan, then a report."""
