"""DINOv2-small (Oquab et al. 2023) on ONNX Runtime."""
