"""Reading a C model into the prover's circuit, and running it."""
