"""Actions mode: one run of a GitHub workflow, with the server's handlers and no server.

The cache holds threads, and never what to write. The action log lasts for one visit to one thread, and starts as what
that thread shows.
"""
