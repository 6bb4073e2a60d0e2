"""Showing glyphs and rare characters to people: fonts, pictures and HTML."""
