"""The web side: attached files, which redirect to storage, and the end of the manifest flow."""

from tests.standin.server import Response, refusal, route


def attach(github, name, content):
    """Upload a file and return its address."""
    key = str(next(github.ids))
    github.extras["files"][key] = content
    return f"{github.url}/user-attachments/files/{key}/{name}"


@route("GET", "/user-attachments/files/{key}/{name}", public=True)
@route("GET", "/{repo}/files/{key}/{name}", public=True)
def get_attachment(github, request, key, name, repo=None):
    return Response(302, None, {"Location": f"{github.url}/storage/{key}?signature=secret"})


@route("GET", "/storage/{key}", public=True)
def get_stored_file(github, request, key):
    content = github.extras["files"].get(key)
    return refusal(404, "Not Found") if content is None else Response(200, content, {"Content-Type": "text/plain"})


@route("POST", "/app-manifests/{code}/conversions", public=True)
def convert_manifest(github, request, code):
    created = github.extras["manifest codes"].pop(code, None)
    return Response(201, created) if created else refusal(404, "Not Found")
