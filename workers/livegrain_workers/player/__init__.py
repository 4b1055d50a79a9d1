"""Plays video into a server over WebRTC, as a browser's camera would."""
