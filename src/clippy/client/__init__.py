"""How other processes talk to the daemon.

`Client` (in `calls`) makes typed calls over the `ControlSocket`, and `DriveClient` and `PhoneClient` add more.
`daemon_process` starts and stops the daemon. `DraftSaver` saves unsent text in it. `public_json` builds the output of
`--json`.
"""
