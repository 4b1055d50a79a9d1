"""The processes: the command line, the API, and the ingest, LBP and inference workers."""
