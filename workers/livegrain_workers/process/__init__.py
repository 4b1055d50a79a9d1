"""Starting, supervising and stopping the processes that run the roles."""
