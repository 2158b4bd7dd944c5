"""The rules that people write as rows of `index/*.tsv`."""
