"""The encoders, which give each word a vector."""
