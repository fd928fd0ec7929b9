"""For each kind of model: when it is due, the job that fits it, and the gate for the result."""
