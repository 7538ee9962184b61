"""Tables as people save them, turned into typed columns, and read-only SQL over those."""
