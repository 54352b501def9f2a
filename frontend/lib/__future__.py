"""Future statements change nothing."""

annotations = division = print_function = absolute_import = unicode_literals = None
