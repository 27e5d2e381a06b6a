"""Test any model on labelled texts, and report on it."""
