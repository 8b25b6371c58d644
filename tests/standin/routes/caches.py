"""The caches of workflows."""

from tests.standin.server import Response, route


def save_cache(github, key, ref="refs/heads/main"):
    cache_id = next(github.ids)
    github.extras["caches"][str(cache_id)] = {"id": cache_id, "key": key, "ref": ref}


@route("GET", "/repos/{repo}/actions/caches")
def list_caches(github, request, repo):
    found = [each for each in github.extras["caches"].values() if each["key"].startswith(request.query.get("key", ""))]
    return {"total_count": len(found), "actions_caches": found[::-1]}


@route("DELETE", "/repos/{repo}/actions/caches/{cache_id}")
def delete_cache(github, request, repo, cache_id):
    del github.extras["caches"][cache_id]
    return Response(204)
