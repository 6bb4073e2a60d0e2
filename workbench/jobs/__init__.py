"""Work that the pages start, and that runs on in the server whatever becomes of the page."""
