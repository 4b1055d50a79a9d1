"""WebRTC video in, decoded frames out, for every peer of a process on one UDP port.

    port -> server -> peer -> dtls -> receiver -> reorder -> decoder -> on_frame

aiortc and aioice supply the SDP, STUN, RTCP and payload formats. Their connection classes are not
used here: those take a port, a thread and several unbounded queues for each peer, and send checks
to whatever addresses an offer names. This side is ICE-lite (RFC 8445, 2.5), so it only ever
answers an address that has proved it knows the answer's password.
"""
