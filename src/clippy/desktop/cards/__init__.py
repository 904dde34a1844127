"""The *balloon* is the window. It shows one *content* widget: a *card*, the chat, the panel or a set-up step.

A card has a scrolling *body*, and a *footer* for the queue below it. `CardController` chooses what the balloon shows,
and `ReaderController` opens the same item in a large window.
"""
