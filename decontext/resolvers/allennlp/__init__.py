"""bert-coref on a checkpoint that AllenNLP trained."""
