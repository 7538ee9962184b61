"""/setup: choosing, proving and saving a provider. Any front end can run it, by supplying a Dialog."""
