"""Stores in this process: a folder, or memory."""
