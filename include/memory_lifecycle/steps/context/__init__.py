"""What every step is given: the run, the tenant's workspace, and the night's working folder and plan."""
