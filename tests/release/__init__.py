"""What released versions promised. These tests use the public surface alone, and a later change never edits them."""
