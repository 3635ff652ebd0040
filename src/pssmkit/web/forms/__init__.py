"""The forms: their fields, and how what was typed becomes requests."""
