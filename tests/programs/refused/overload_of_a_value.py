import warp as wp

wp.overload(wp.vec3(0.0))  # error: expected a function
