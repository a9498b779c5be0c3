"""How the store and the archive are changed, safely and repeatably."""
