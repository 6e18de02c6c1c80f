"""The ten sieves of Lee et al. (2013), and the entities that they build."""
