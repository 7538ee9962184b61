"""The tools that both the model and the user call, one file each."""
