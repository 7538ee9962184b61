"""Quote mode's steps, which answer a question with no language model."""
