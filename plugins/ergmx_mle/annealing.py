anneal=None
