"""The module paths by which programs name the class of a device array."""
