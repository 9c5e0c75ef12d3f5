"""Files, downloads and other endpoints into datasets."""
