"""What happens at each event of a session. A handler takes an `Event` and returns a `Reply`."""
