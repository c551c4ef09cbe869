"""Classes that are taught by patches on a few photos, and then label any photo."""
