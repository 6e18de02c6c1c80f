"""What a run computes, from a source's rows to finished shards."""
