"""The parts that make up one policy version, and the manifest that names them."""
