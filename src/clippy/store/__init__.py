"""Clippy's own files: where they are (*paths*), how they are written, and the *settings*."""
