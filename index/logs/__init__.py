"""Reads a report's text into failures, prose and code."""
