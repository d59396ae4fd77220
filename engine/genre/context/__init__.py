"""The paper's contextual classifier: a label carries to its folder, series and template."""
