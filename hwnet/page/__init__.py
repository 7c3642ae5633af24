"""`report.html`: what a build folder holds, on one self-contained page."""
