"""Files in and out: photos, exports, batches and saved work."""
