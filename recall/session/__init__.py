"""What hooks keep in `state/`: the compiled rules, each session's record, and the logs."""
