"""Any agent as a Gomocup engine."""
