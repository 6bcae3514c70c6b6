"""Rules about any kind of file, or the project as a whole."""
