"""The derivatives of the library's primitives, in a module for each module or package that has some.

A rule takes its primitive's arguments and then its result. It gives, for each float of the result in turn, the partial
derivative by each float of the arguments. Rules are ordinary code, so they can be differentiated too.
"""
