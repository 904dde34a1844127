"""The OpenPets catalog. Nothing here is imported, and so nothing connects, until the person searches or adds.

`fetch` is the only way out to the network. `listing` reads the index and its pages, through a cache on disk.
"""

LICENCE = "Each pet's licence is its author's: check it before you share or reuse the art."
