"""The backend API from its caller's side: its JSON and its client."""
