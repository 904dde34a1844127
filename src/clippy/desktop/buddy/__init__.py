"""A buddy on screen: its *sprite*, its *window*, and the *stage* that gives each one a place."""
