"""From text to the tensors that an encoder reads."""
