"""The word selectors of Ji (2019). Start with `fit`."""
