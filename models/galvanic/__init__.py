"""Physics and reconstruction methods of ordinary EIT, whose electrodes touch the skin or the water."""
