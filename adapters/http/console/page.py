"""The routes that serve the console's own files."""

from importlib.resources import files

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

_FOLDERS = ("", "lib/", "parts/", "views/")
_TYPES = {
    "html": "text/html",
    "js": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
    "txt": "text/plain",
}
_HEADERS = {
    # No inline or outside code, no string may become markup, and no site may frame the page.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def page_routes() -> APIRouter:
    routes, root = APIRouter(include_in_schema=False), files(__package__) / "static"
    assets = {
        folder + file.name: file
        for folder in _FOLDERS
        for file in (root / folder).iterdir()
        if file.is_file()
    }

    @routes.get("/")
    @routes.get("/console")
    def to_console() -> RedirectResponse:
        return RedirectResponse("console/")

    @routes.get("/console/{name:path}")
    def asset(name: str) -> Response:
        name = name or "index.html"
        if name not in assets:
            raise HTTPException(404)
        kind = _TYPES[name.rpartition(".")[2]]
        return Response(assets[name].read_bytes(), media_type=kind, headers=_HEADERS)

    return routes
