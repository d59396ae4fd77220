"""Experiments and blind labelling studies, of the kinds that the analyses register."""
