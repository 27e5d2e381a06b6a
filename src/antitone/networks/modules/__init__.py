"""The torch modules that hold the networks' weights."""
