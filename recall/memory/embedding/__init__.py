"""Text to vectors, with a local ONNX model. The heavy libraries load only once a model is found."""
