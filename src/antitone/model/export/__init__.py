"""Turn a model into ONNX graphs."""
