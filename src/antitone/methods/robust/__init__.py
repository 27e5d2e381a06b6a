"""The default method. Start with `setting_aside`, and then `fit`."""
