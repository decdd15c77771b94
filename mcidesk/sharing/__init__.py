"""Records shared between tablets through PostgreSQL. docs/sharing.md gives the protocol."""
