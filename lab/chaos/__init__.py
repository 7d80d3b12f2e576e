"""Three instances under mixed traffic and seeded faults, and a check that nothing was lost."""
