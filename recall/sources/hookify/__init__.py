"""The rule files of the hookify plugin, which only `recall import` reads."""
