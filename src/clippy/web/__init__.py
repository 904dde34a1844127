"""The page for phones, and its server: a child of the daemon that exists only while the page is on.

The server is a client like any other, and holds no state. The *gate* checks who asks, `api` is all that a paired
device can do, and a *stream* carries *views*: cards and sessions put into words, so that `page/` only has to draw.
"""
