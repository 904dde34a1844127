"""The *balloon* is the window. It holds one *card*, made of *widgets* around a *body*, over the queue's *footer*."""
