"""What several studies share: their arguments, their setting, and their wording."""
