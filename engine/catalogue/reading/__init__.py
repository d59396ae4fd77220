"""Reads the records that a library already has, from MARC, MODS and Dublin Core."""
