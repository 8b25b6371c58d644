"""Every module here is loaded with the server, and adds its routes with `@route`."""
