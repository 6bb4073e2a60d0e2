"""Training both models from open fonts, and fitting their fusion."""
