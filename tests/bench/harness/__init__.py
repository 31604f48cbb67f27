"""Building, running and measuring programs, and printing the results."""
