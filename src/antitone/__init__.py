"""Sentiment classifiers that are right for the right words."""
