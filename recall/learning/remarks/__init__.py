"""Rules from the user's own words."""
