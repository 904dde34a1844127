"""`make soak`: many sessions (`load`), `faults`, `waits`, `fuzz`, `routes` and `differential` cards."""
