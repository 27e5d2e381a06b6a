"""Find the terms that stand in for the sentiment, plant them, and thin them out."""
