"""Read-only checks of an installation. No finding holds memory text, a user id or a raw namespace."""
