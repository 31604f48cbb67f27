"""Generated shapes of program, for finding where the tree loses."""
