"""A team's store on PostgreSQL, and the local copy of it that hooks read."""
