"""When an electrode counts as off, for every kind of electrical device."""

OFF_CONTACT = 0.22  # its readings are below this share of a typical electrode's
