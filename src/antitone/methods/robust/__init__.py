"""The default method. Start with `fit`."""
