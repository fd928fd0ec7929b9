"""Public corpora of task dialogues, as stock replies. docs/replies.md says how they are grouped."""
