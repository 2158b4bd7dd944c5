"""Lessons that people already keep in Markdown, and the rules derived from them. docs/sources.md is the manual.

discovery -> outline -> logs, memories or statements -> spans, and then the package `derive`
"""
