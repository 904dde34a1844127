"""The daemon's own process."""

from clippy.model.findings import Finding
from clippy.routes import Route

QUIT = Route[None, None]("POST", "/quit")  # a newer version replaces a running one through this
PORT = Route[None, Finding]("GET", "/port")
SERVICES = Route[None, list[Finding]]("GET", "/services")
