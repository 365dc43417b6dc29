"""A left-to-right language model in 8-bit integers on ONNX Runtime, which reads a prompt once for all its answers."""
