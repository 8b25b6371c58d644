"""The one data model, and readers for the JSON that gh and GitHub write."""
