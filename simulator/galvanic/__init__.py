"""Water tanks, and the chest as a galvanic device sees it."""
