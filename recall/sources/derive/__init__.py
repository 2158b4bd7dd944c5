"""From the lessons of a Markdown file to triggers for them."""
