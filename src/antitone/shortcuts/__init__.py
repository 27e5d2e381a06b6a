"""Find the terms, topics and groups that stand in for the sentiment. Start with `confounds`."""
