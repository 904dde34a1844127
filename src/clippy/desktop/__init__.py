"""The Qt client. It draws snapshots and sends commands, and holds no rule about sessions or requests.

The *link* talks to the daemon. Each session that wants its person has a *buddy* on the *stage*, and one *balloon*
shows the open *card*. Both are *floating* windows, which the *platform* keeps on top and out of the focus.
"""
