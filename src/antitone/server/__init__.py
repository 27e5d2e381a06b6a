"""The HTTP API, and a page to try it in."""
