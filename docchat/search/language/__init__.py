"""What search knows about words, sentences and languages."""
