"""Find candidate threads by their words, failures and meaning."""
