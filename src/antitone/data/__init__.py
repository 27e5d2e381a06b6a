"""Tables, labels and splits: users' files in, result tables out."""
