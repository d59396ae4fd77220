"""Finds tables: proposes regions from rules and gutters, measures them and scores them."""
