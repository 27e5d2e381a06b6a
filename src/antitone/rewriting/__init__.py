"""Rewrite texts to the opposite sentiment: `flip` and `augment`."""
