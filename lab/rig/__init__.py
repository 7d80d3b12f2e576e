"""Drives the binary from outside, on real services, with clients that share no code with it."""
