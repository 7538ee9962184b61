"""The small local models: fetching them once, and running them."""
