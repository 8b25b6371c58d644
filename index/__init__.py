"""What is known: threads, the failures in them, their links, and the indexes over them."""
