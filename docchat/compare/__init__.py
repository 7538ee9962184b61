"""What differs between two documents: prose sentence by sentence, and sheets row by row."""
