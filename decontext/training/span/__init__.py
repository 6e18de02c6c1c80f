"""Training the span models, bert-coref and e2e-coref."""
