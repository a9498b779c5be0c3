"""What an auditor asks for. None of it gives an all-clear that it has not checked."""
