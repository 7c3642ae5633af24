"""hwnet: a compiler from knowledge to exact hardware."""
