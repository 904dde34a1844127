"""Real programs in scratch homes: Clippy, the agents' CLIs, tmux and an X server. Only models are scripted."""
