"""From an event to a reply: triggers find rules, conditions judge them, and dedup and modes decide.

It knows no host and saves nothing, so hooks, `try`, `eval` and `backtest` all run the same code.
"""
