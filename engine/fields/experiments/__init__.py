"""The paper's experiments: its Table 2, Figure 2 and Figure 3, on any set of fragments."""
