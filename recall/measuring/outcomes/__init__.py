"""What followed each lesson that was shown."""
