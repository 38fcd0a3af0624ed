"""Physics and reconstruction methods of the electrode belt."""
