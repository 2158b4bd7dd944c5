"""The way of a new card into the store: its fields, the gate, and its neighbours."""
