"""A stand-in for GitHub on loopback, shared by all tests as the fixture `github`."""
