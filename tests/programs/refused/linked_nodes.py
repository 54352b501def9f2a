"""An object's type is the types of its attributes, so it cannot hold another of its class."""
class Node:
    def __init__(self, rest):
        self.rest = rest  # error: a Node object that holds itself or another of its class is not supported

Node(Node(None))
