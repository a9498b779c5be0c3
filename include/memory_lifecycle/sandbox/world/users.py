"""Who uses a tenant's agent."""

ACTIVE = [f"user-{number}" for number in range(1, 27)]
DEPARTED = [f"user-{number}" for number in range(27, 34)]
DAYS_SINCE_DEPARTURE = 70

# Only these users' episodes are searched, so anyone else's go unused.
RECALLING = ACTIVE[::3]
FORGETFUL = [user for user in ACTIVE if user not in RECALLING]

# An older agent serves them, which writes no usage log.
UNLOGGED = ACTIVE[-1:]
