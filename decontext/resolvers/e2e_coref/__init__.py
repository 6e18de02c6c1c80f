"""e2e-coref: span ranking over a BiLSTM."""
