"""The daemon's control socket as typed *calls*, starting a daemon, and the public JSON *contract*."""
