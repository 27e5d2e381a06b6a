"""One short recipe for each method: `fit(train, dev, run)` gives a predictor. None sees test data."""
