"""Rules about skills, commands and agents."""
