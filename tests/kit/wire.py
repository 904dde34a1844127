"""A hook call without the shell and curl, for when there are thousands."""

import json
import socket


def connect(path):
    link = socket.socket(socket.AF_UNIX)
    link.settimeout(60)
    link.connect(str(path))
    return link


def request_for(payload, pid=""):
    body = json.dumps(payload).encode()
    head = f"POST /hook/{payload['hook_event_name']} HTTP/1.0\r\nX-Clippy-Pid: {pid}\r\nContent-Length: {len(body)}"
    return head.encode() + b"\r\n\r\n" + body


def post(paths, payload, pid=""):
    link = connect(paths.hook_socket)
    link.sendall(request_for(payload, pid))
    return link


def decision_on(link):
    """Read to the end and close. None is no decision."""
    with link, link.makefile("rb") as response:
        head, _, body = response.read().partition(b"\r\n\r\n")
    assert head.split()[1:2] == [b"200"], head
    return json.loads(body)["hookSpecificOutput"]["decision"] if body.strip() else None
