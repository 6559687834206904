"""Setting hooks up, proving that they fire, and taking them out again."""
