"""Let only the holder of a token in. Every account of a machine can reach its loopback address."""

import hashlib
import os
import secrets
from html import escape

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from comorbase.errors import UserError

VARIABLE = "COMORBASE_TOKEN"
SHORTEST = 16
FORM = f"""<!doctype html><html lang="en"><title>comorbase</title><body style="font-family: sans-serif; margin: 3em">
<h1>A token is needed</h1>{{why}}
<p>Open the address that <code>comorbase dashboard</code> printed when it last started, or enter the token from it.
If it was started with {VARIABLE} set, enter that.</p>
<form>{{selection}}<label>Token <input name="token" type="password" size="50" autofocus></label>
<button>Open</button></form>"""


def _form(request: HTTPConnection, has_cookie: bool) -> str:
    """It carries the link's selection, and says why it is shown."""
    fields = [(escape(key), escape(value)) for key, value in request.query_params.multi_items() if key != "token"]
    why = "The dashboards have been restarted, and have a new token." * has_cookie
    if "token" in request.query_params:
        why = "That token is wrong. It is new at each start."
    return FORM.format(
        why=f'<p role="alert"><b>{why}</b></p>' * bool(why),
        selection="".join(f'<input type="hidden" name="{key}" value="{value}">' for key, value in fields),
    )


def given_token() -> str:
    """The token that the environment sets, if any."""
    token = os.environ.get(VARIABLE, "")
    if 0 < len(token) < SHORTEST:
        raise UserError(f"{VARIABLE} is too short. Give it at least {SHORTEST} random characters, or unset it.")
    return token


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest().encode()


class TokenGate:
    """Stands before pages, downloads and the websocket. ?token= is exchanged for a cookie, and leaves the address."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.digest = app, _digest(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        # A browser has one set of cookies for all ports. This port is the browser's, which a tunnel may change.
        cookie, is_http = f"comorbase-{request.url.port}", request.scope["type"] == "http"
        if is_http and secrets.compare_digest(_digest(request.query_params.get("token", "")), self.digest):
            onward = RedirectResponse(request.url.remove_query_params("token"), 303)
            onward.set_cookie(cookie, self.digest.decode(), httponly=True, samesite="lax")
            return onward
        if secrets.compare_digest(request.cookies.get(cookie, "").encode(), self.digest):
            return self.app
        if not is_http:
            return WebSocketClose()
        return HTMLResponse(_form(request, cookie in request.cookies), 403, {"Cache-Control": "no-store"})
