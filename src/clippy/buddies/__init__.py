"""The cast, drawn in code and free of Qt.

`cast` lists the *characters*. A character has an *animation* for each pose, which draws any of its *frames* in a
session's colour. A frame is pixels or vectors, and either kind gives SVG. `pixels`, `props` and `vectors` are the
drawing tools; every other module is one buddy.
"""
