"""How a session is doing: the *figures*, and the *sheet* of *meters* that shows them."""
