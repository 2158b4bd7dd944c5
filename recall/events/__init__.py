"""What happens at each event of a session: dedup, switches, the audit log and the wording."""
