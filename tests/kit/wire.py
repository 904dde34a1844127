"""A hook call without the shell and curl, for when there are thousands."""

import json
import socket


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(60)
    connection.connect(str(path))
    return connection


def request_for(payload, pid="", agent="claude"):
    body, target = json.dumps(payload).encode(), f"/hook/{payload['hook_event_name']}?source={agent}"
    return f"POST {target} HTTP/1.0\r\nX-Clippy-Pid: {pid}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def post(paths, payload, pid="", agent="claude"):
    connection = connect(paths.hook_socket)
    connection.sendall(request_for(payload, pid, agent))
    return connection


def reply_on(connection):
    """Read the reply and close the connection. None means no decision."""
    with connection, connection.makefile("rb") as response:
        head, _, body = response.read().partition(b"\r\n\r\n")
    assert head.split()[1:2] == [b"200"], head
    return json.loads(body) if body.strip() else None


def decision_on(connection):
    reply = reply_on(connection)
    return None if reply is None else reply["hookSpecificOutput"]["decision"]
