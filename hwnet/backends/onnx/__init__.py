"""Netlists as ONNX graphs."""
