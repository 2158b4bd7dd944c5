"""Where rules come from: TSV rows, Markdown lessons and hookify's files."""
