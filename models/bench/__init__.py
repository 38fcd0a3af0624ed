"""Physics and reconstruction methods of the optical bench."""
