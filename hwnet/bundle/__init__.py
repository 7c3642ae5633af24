"""The build folder: its manifest, and the files that go with a core."""
