"""Encoders, the classifier and the policy."""
