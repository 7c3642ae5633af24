"""Reading an ONNX file into the prover's circuit, by the meaning of its operators."""
