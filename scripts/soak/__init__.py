"""`make soak`: a crowd of sessions (`load`), injected `faults` and `fuzz`ed files, all in scratch homes."""
