"""What a person is shown, as data. `terminal` and `html` draw it, and neither they nor `blocks` need pandas."""
