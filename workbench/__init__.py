"""What people touch: the command line, the pipeline, sources, exports and the review pages."""
