"""NVIDIA Warp."""

from _akc import bool_ as bool

from warp._algebra import *
from warp._creation import *
from warp._decompositions import *
from warp._devices import *
from warp._devices import VERSION as __version__
from warp._functions import *
from warp._gradients import *
from warp._hash_grids import *
from warp._launch import *
from warp._left_out import advice as _advice
from warp._maths import *
from warp._named_types import *
from warp._printing import *
from warp._random import *
from warp._rotations import *
from warp._structs import struct
from warp._tiles import *
from warp._updates import *
