"""What a mask amounts to: its regions, its score, and how it holds up."""
