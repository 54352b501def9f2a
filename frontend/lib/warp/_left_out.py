"""What to write in place of the parts of Warp that akc does not have, and of names that Warp has dropped."""

from _akc import words
from numpy._left_out import look_up

_ADVICE = (
    ("sync", "Warp has no such function: write wp.synchronize() on the host"),
    ("select", "write wp.where(condition, if_true, if_false), which takes the two values in the other order"),
    ("vec vector", "write wp.types.vector(length, dtype), or a named type such as wp.vec3"),
    ("mat matrix", "write wp.types.matrix(shape, dtype), or a named type such as wp.mat33"),
    ("quaternion", "write wp.types.quaternion(dtype), or wp.quat"),
    ("fem sparse sim render optim autograd examples", "akc has Warp's kernels and arrays, and none of its modules"),
    (
        "Mesh Bvh Volume MarchingCubes Texture2D Texture3D",
        "meshes, BVHs and volumes are left out: search arrays instead",
    ),
    ("indexedarray indexedarray1d indexedarray2d", "pass the indices as an array, and write a[indices[i]]"),
    ("tile_view tile_assign tile_reshape tile_squeeze", "load the part that you need with wp.tile_load"),
    ("tile_fft tile_ifft tile_cholesky tile_cholesky_solve tile_sort", "use NumPy on a.numpy()"),
    ("spatial_vector spatial_matrix", "use wp.types.vector(6, float) or wp.types.matrix((6, 6), float)"),
    ("map", "write a kernel, or use NumPy on a.numpy()"),
    ("noise pnoise curlnoise", "interpolate between values from wp.randf"),
    (
        "capture_begin capture_end capture_if capture_while Graph",
        "CUDA graphs are left out: launch the kernels directly",
    ),
    ("Event record_event wait_event synchronize_event", "use wp.synchronize() and wp.ScopedTimer"),
    ("func_grad func_replay adjoint", "akc differentiates each @wp.func itself: use wp.Tape"),
    ("func_native", "write it as a @wp.func"),
    ("from_torch to_torch from_jax to_jax from_dlpack to_dlpack", "go through NumPy, with a.numpy() and wp.array"),
)
_FAMILIES = (("mesh_ bvh_ volume_ texture_", "Mesh"),)


def advice(name):
    for prefixes, example in _FAMILIES:
        for prefix in words(prefixes):
            if f" {prefix}" in f" {name}":
                return look_up(_ADVICE, example)
    return look_up(_ADVICE, name)
