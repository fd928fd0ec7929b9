"""Everything that faces users: `Bot`, the command line, the HTTP API, file formats and settings."""
