"""Setting a project up, taking the hooks out again, and checking that all is well."""
