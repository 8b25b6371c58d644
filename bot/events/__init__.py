"""What each of GitHub's events means for the store and the action log, in the server and in a workflow alike.

Events come late, twice and out of order, so every handler may be repeated and acts on what is stored.
"""
