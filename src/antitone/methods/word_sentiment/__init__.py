"""The Word Sentiment Network of Ji (2019). Start with `fit`."""
