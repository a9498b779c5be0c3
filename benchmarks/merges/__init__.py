"""How many bad merges the text checks stop, and how many faithful ones they accept."""
