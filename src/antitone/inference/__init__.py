"""Predictors, rewriting and the saved model folder. Nothing here imports training."""
