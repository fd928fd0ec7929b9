"""Public corpora of task dialogues, as stock replies. docs/how-to/stock-replies.md says how they are grouped."""
