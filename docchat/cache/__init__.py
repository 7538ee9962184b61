"""What docchat keeps on disk only to save time, and the upkeep that bounds it."""
