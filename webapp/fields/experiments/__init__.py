"""The fields paper's experiments, registered with the app that runs them."""
