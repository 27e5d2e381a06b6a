"""Words with offsets, the lexicon, inflection and candidate edits."""
