"""Posts the user's feedback. It is apart from `feedback`, so that opening the settings does not load OpenSSL."""

import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from clippy.describe.text import one_line
from clippy.model import ClippyError

TIMEOUT_SECS = 15
LOOPBACK = ("127.0.0.1", "::1", "localhost")
HEADERS = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "Clippy"}


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects, so that feedback goes only to the address that the user saw."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def post(url: str, text: str) -> None:
    try:
        parts = urlsplit(url)
        local = parts.hostname in LOOPBACK
        if parts.scheme != "https" and not (parts.scheme == "http" and local):
            raise ClippyError("Feedback travels only over https: change its address.")
        opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if local else None))
        opener.open(urllib.request.Request(url, text.encode(errors="replace"), HEADERS), timeout=TIMEOUT_SECS).close()
    except HTTPError as error:
        error.close()
        raise ClippyError(f"The address answered with status {error.code}: check it, or try again later.") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        reason = one_line(str(getattr(cause, "strerror", None) or cause), 120)
        raise ClippyError(f"The address cannot be reached ({reason}): check it and your connection.") from None
