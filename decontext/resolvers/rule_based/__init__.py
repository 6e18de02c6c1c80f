"""rule-based: deterministic sieves over a parse."""
