"""Things as a person reads them: an action's *activity* line, *evidence* and *risk* cues, and a card's *offers*."""
