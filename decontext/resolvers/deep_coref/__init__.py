"""deep-coref: a neural ranker over parsed mentions."""
