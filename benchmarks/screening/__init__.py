"""How well the screen tells sensitive and volatile text from its look-alikes."""
