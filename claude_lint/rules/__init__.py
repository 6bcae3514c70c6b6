"""The built-in rules, one a file. The engine finds them as it finds a plugin's: by looking in each module."""
