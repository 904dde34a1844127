"""The cast, drawn in code and free of Qt. A *frame* is rows of letters, and a *palette* gives each letter a colour."""
