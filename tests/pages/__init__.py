"""A package, so that its server can stop after the last of these tests."""
