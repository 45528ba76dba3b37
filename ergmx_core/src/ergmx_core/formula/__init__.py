"""The formula language: R's syntax, read by a grammar and evaluated by a small interpreter."""
