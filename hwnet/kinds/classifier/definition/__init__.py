"""The SLLP and the committee by definition, and why they give a label."""
