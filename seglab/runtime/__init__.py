"""What lets many visitors share one small server. It knows nothing of what they do."""
