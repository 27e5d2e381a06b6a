"""Score the words behind a prediction."""
