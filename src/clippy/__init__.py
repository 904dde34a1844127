"""Clippy: a desktop buddy that appears when a coding agent needs its person."""
