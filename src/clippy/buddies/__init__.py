"""The cast, free of Qt.

`cast` lists the *characters*. A character has an *animation* for each pose, which draws any of its *frames* in a
session's colour. A frame is pixels, vectors or a cutout from a pack, and each kind gives SVG. `pixels`, `props` and
`vectors` are the drawing tools; `packs`, `catalog` and `adding` bring in other people's art; every other module is one
buddy.
"""
