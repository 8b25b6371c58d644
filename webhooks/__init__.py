"""The HTTP server: deliveries, the JSON API and the pages."""
