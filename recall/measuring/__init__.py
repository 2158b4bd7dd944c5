"""What rules would have done in past sessions, and what followed when they fired."""
